"""One small CAS in each stored form, and reading those forms without the code under test."""

import io
import json
import re
import zipfile
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import pytest
from cas_tools import xmi
from lxml import etree

from cassis_segmenter.document import Segmentation, trim_all
from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import names
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument

TEXT = "Café 😀. Two\r\nlines. Three."
SENTENCES = ["Café 😀.", "Two\r\nlines.", "Three."]
LINK = "org.example.Link"


def at_full_stops(text):
    """Stands in for the model."""
    return Segmentation(tuple(trim_all(text, (m.span() for m in re.finditer(r"[^.]*\.?", text)))))


def run(data, name=None, **settings):
    document = StoredDocument(data, Options(**settings), name=name)
    return document.finish(map(at_full_stops, document.texts))


def annotate(data, name=None, **settings):
    return run(data, name, **settings)[0]


def refusal(data, name=None, **settings):
    with pytest.raises(InputError) as caught:
        run(data, name, **settings)
    return str(caught.value)


def as_xmi(text=TEXT):
    """Each form has two old sentences, with the ids 10 and 11. Something refers to the second."""
    old = ('textspan:Sentence begin="0" end="1"', 'textspan:Sentence begin="1" end="2"')
    return xmi(text, *old, 'x:Link begin="0" end="2" target="11"')


def as_xcas(text=TEXT):
    common = '_indexed="1" _ref_sofa="1"'
    return f"""<CAS version="2">
  <uima.cas.Sofa _indexed="0" _id="1" sofaNum="1" sofaID="_InitialView"
    sofaString={quoteattr(text)}/>
  <{names.CTAKES_SENTENCE} {common} _id="10" begin="0" end="1"/>
  <{names.CTAKES_SENTENCE} {common} _id="11" begin="1" end="2"/>
  <{LINK} {common} _id="12" begin="0" end="2" _ref_target="11"/>
</CAS>""".encode()


def json_cas(text=TEXT):
    def annotation(number, kind, begin, end):
        return {"%ID": number, "%TYPE": kind, "@sofa": 1, "begin": begin, "end": end}

    sofa = {"sofaNum": 1, "sofaID": "_InitialView", "sofaString": text}
    plain = {"%SUPER_TYPE": "uima.tcas.Annotation"}
    target = {"%NAME": "target", "%RANGE": "uima.tcas.Annotation"}
    return {
        "%TYPES": {
            LINK: {"%NAME": LINK, **plain, "target": target},
            names.CTAKES_SENTENCE: {"%NAME": names.CTAKES_SENTENCE, **plain},
        },
        "%FEATURE_STRUCTURES": [
            {"%ID": 1, "%TYPE": "uima.cas.Sofa", **sofa},
            annotation(10, names.CTAKES_SENTENCE, 0, 1),
            annotation(11, names.CTAKES_SENTENCE, 1, 2),
            annotation(12, LINK, 0, 2) | {"@target": 11},
        ],
        "%VIEWS": {"_InitialView": {"%SOFA": 1, "%MEMBERS": [10, 11, 12]}},
    }


def as_json(text=TEXT):
    return json.dumps(json_cas(text)).encode()


def as_keyed_json(text=TEXT):
    top = json_cas(text)
    top["%FEATURE_STRUCTURES"] = {str(s.pop("%ID")): s for s in top["%FEATURE_STRUCTURES"]}
    return json.dumps(top, indent=1).encode()


FORMS = (as_xmi, as_xcas, as_json, as_keyed_json)


def declared(data, version="1.0", encoding="UTF-8"):
    """XML from above with a first line, as a string. Control characters become references."""
    body = re.sub(
        "[\1-\10\13\14\16-\37\x7f-\x9f\u2028]", lambda m: f"&#{ord(m[0])};", data.decode()
    )
    return f'<?xml version="{version}" encoding="{encoding}"?>{body}'


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), data, method)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Structure(NamedTuple):
    type: str
    features: dict
    indexed: bool


def structures(data):
    """By id. XML is read as version 1.0."""
    if data.lstrip().startswith(b"{"):
        top = json.loads(data)
        stored = top["%FEATURE_STRUCTURES"]
        if isinstance(stored, list):
            stored = {each["%ID"]: each for each in stored}
        members = {str(m) for view in top.get("%VIEWS", {}).values() for m in view["%MEMBERS"]}
        return {str(k): Structure(s["%TYPE"], s, str(k) in members) for k, s in stored.items()}
    root = etree.fromstring(data)
    members = {m for view in root.iterfind("{*}View") for m in view.get("members", "").split()}
    found = {}
    for element in root.iterchildren("*"):
        number = element.get("_id") or element.get("{http://www.omg.org/XMI}id")
        kind = element.tag.replace("{http:///", "").replace(".ecore}", ".").replace("/", ".")
        children = [(each.tag, each.text, dict(each.attrib)) for each in element]
        features = {**element.attrib, "children": children, "text": (element.text or "").strip()}
        if (text := element.findtext("sofaString")) is not None:
            features["sofaString"] = text
        if number:
            found[number] = Structure(kind, features, number in members or "_indexed" in features)
    return found


def sentences(data, kind=names.CTAKES_SENTENCE):
    """The texts of the indexed annotations of a type, cut out by UTF-16 offsets."""
    found, texts = structures(data), []
    chosen = [each.features for each in found.values() if each.type == kind and each.indexed]
    for each in sorted(chosen, key=lambda features: int(features["begin"])):
        sofa = found[str(each.get("sofa") or each.get("_ref_sofa") or each["@sofa"])]
        units = sofa.features["sofaString"].encode("utf-16-le", "surrogatepass")
        cut = units[2 * int(each["begin"]) : 2 * int(each["end"])]
        texts.append(cut.decode("utf-16-le", "surrogatepass"))
    return texts
