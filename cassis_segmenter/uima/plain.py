"""A new CAS for a plain-text note."""

import re
from collections.abc import Mapping

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import decode
from cassis_segmenter.uima import names, xml, xml11
from cassis_segmenter.uima.annotator import profiles_for
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.offsets import Utf16
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.structures import SOFA
from cassis_segmenter.uima.xmi import VIEW, XmiFile, tag_for

_XMI = "http://www.omg.org/XMI"
_IN_NO_XML = re.compile("[\0\ud800-\udfff\ufffe\uffff]")

_Structure = tuple[str, Mapping[str, str]]


def new_cas(
    data: bytes, name: str, options: Options, hierarchy: Hierarchy
) -> tuple[XmiFile, frozenset[str]]:
    """The note as XMI, and those of its types that UIMA has not built in."""
    text = decode(data)
    if found := _IN_NO_XML.search(text):
        raise InputError(
            f"character {found.start()} is U+{ord(found[0]):04X}, which no XMI file can hold; "
            "replace it with a space"
        )
    name = _IN_NO_XML.sub(lambda match: ascii(match[0])[1:-1], name)
    profiles = profiles_for([hierarchy.supertypes], options) or frozenset({"ctakes"})
    indexed = _metadata(text, name, profiles)
    root = etree.Element(f"{{{_XMI}}}XMI", {f"{{{_XMI}}}version": "2.0"}, {"xmi": _XMI})
    root.text = "\n    "
    document = xml.Document(root, "1.1" if any(map(xml11.CONTROL.search, (text, name))) else "1.0")
    sofa = {"sofaNum": "1", "sofaID": names.INITIAL_VIEWS[0], "mimeType": "text"}
    members = " ".join(str(2 + number) for number in range(len(indexed)))
    structures = [("uima.cas.NULL", {}), (SOFA, sofa | {"sofaString": text}), *indexed]
    tags = {kind: tag_for(root, kind) for kind in (VIEW, *dict(structures))}
    for number, (kind, features) in enumerate(structures):
        values = {feature: document.hide(value) for feature, value in features.items()}
        element = etree.SubElement(root, tags[kind], {f"{{{_XMI}}}id": str(number), **values})
        element.tail = root.text
    etree.SubElement(root, tags[VIEW], sofa="1", members=members).tail = "\n"
    types = frozenset(kind for kind, _ in indexed if not kind.startswith("uima."))
    return XmiFile(document, hierarchy), types


def _metadata(text: str, name: str, profiles: frozenset[str]) -> list[_Structure]:
    whole = {"sofa": "1", "begin": "0", "end": str(Utf16(text).length), "language": "x-unspecified"}
    about = {"documentTitle": name, "documentId": name, "isLastSegment": "false"}
    made: list[_Structure] = [
        (names.DKPRO_METADATA, whole | about)
        if "dkpro" in profiles
        else ("uima.tcas.DocumentAnnotation", whole)
    ]
    if "ctakes" in profiles:
        made.append((names.CTAKES_DOCUMENT_ID, {"documentID": name}))
    return made
