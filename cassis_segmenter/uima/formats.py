"""Recognising a stored document by its content. Its name only settles what content cannot."""

import re
from typing import Literal

from lxml import etree

from cassis_segmenter import files
from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import jsoncas, xml
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import CasFile
from cassis_segmenter.uima.xcas import XcasFile
from cassis_segmenter.uima.xmi import XmiFile

Form = Literal["gzip", "zip", "serialised", "binary", "xml", "json", "text"]

_TEXT_SUFFIXES = (".txt", ".text")
_CAS_SUFFIXES = (".xmi", ".xcas", ".xml", ".json", ".zip")
_MAGIC: dict[Form, re.Pattern[bytes]] = {
    "gzip": re.compile(files.GZIP_MAGIC),
    "zip": re.compile(rb"PK\x03\x04|PK\x05\x06"),
    "serialised": re.compile(rb"(?:UIMA|AMIU).{0,3}\x00|\xac\xed\x00\x05", re.DOTALL),
    "binary": re.compile(rb"%PDF-"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SURELY_XML = re.compile(r"<\?xml\s|<(?:[\w.-]+:)?XMI\s|<CAS(?:>|\s+version)")
_SURELY_JSON = re.compile(r'\{\s*"%')
_LIKE_JSON = re.compile(r'(?:\[\s*)?\{\s*"')

# What lies beside notes. Any other name is opened: notes have every extension, or none.
_OTHER_SUFFIXES = frozenset(
    """log err tmp temp bak swp part crdownload lock pid md5 sha1 sha256 crc
    md ini cfg conf properties yaml yml toml piper xsd xsl xslt dtd css js
    csv tsv psv bsv jsonl ndjson parquet avro orc db sqlite sql ann
    png jpg jpeg gif bmp tif tiff svg ico webp heic dcm mp3 mp4 wav mov avi
    pdf doc docx rtf odt xls xlsx ods ppt pptx htm html
    py pyc ipynb java class jar sh bat cmd ps1 exe dll so lnk url
    tar tgz bz2 xz zst 7z rar""".split()  # noqa: SIM905
)
_OTHER_STEMS = frozenset(("readme", "license", "licence", "notice", "_success"))


def may_be_document(name: str) -> bool:
    """Whether a file of this name, found in a folder, is worth opening. Its content then decides.

    One that proves to be something else, such as an image, raises `NotACasError`.
    """
    name = name.lower().removesuffix(".gz")
    if (
        name.startswith((".", "~$"))
        or name.endswith("~")
        or name in ("typesystem.xml", "nohup.out")
    ):
        return False
    stem, *suffixes = name.split(".")
    rotated_log = suffixes[-2:-1] == ["log"] and suffixes[-1].replace("-", "").isdigit()
    other = stem in _OTHER_STEMS or not _OTHER_SUFFIXES.isdisjoint(suffixes[-1:])
    return not (other or rotated_log)


class ForeignError(InputError):
    """The file may be sound, but is no CAS."""


class NotACasError(ForeignError):
    """The file is of a kind that lies beside documents, such as a type system or an image."""


def form_of(data: bytes, name: str) -> Form:
    """`name` is empty if it is not known. The first `files.HEAD` bytes of `data` are enough."""
    for form, magic in _MAGIC.items():
        if magic.match(data):
            return form
    head = data[: files.HEAD].decode(files.encoding_of(data), "replace").lstrip()
    if _SURELY_XML.match(head):
        return "xml"
    if _SURELY_JSON.match(head):
        return "json"
    unpadded = head.rstrip("\0") or head  # fixed-width exports fill a note up with NULs
    if len(_CONTROL.findall(unpadded)) > 3 + len(unpadded) // 25:
        return "binary"
    if not data and name.lower().endswith(".gz"):
        return "binary"
    name = name.lower().removesuffix(".gz")
    if name.endswith(_TEXT_SUFFIXES):
        return "text"
    expected = not name or name.endswith(_CAS_SUFFIXES)  # else a note may well start with a tag
    if head.startswith("<" if expected else "<!"):
        return "xml"
    if _LIKE_JSON.match(head) or (expected and head.startswith(("{", "["))):
        return "json"
    # A file that says it is a CAS is a damaged one, not a note.
    return "binary" if name and expected else "text"


def read_cas(data: bytes, hierarchy: Hierarchy, name: str = "") -> CasFile:
    """A CAS that is not compressed."""
    form = form_of(data, name)
    if form == "xml":
        return _read_xml(data, hierarchy)
    if form == "json":
        return _read_json(data, hierarchy)
    if form == "serialised":
        raise InputError("it is a binary or Java-serialised CAS; have UIMA write it as XMI")
    if not data or data.isspace():
        raise (ForeignError if name and form == "text" else InputError)("the file is empty")
    if form == "text":
        raise ForeignError("it is plain text, not a CAS in XMI, XCAS or JSON")
    name = name.lower().removesuffix(".gz")
    if name.endswith(_CAS_SUFFIXES):
        raise InputError("it is named like a CAS or an archive, but does not start like one")
    kind = ForeignError if name.endswith(_TEXT_SUFFIXES) else NotACasError
    raise kind("it is binary data, and neither a CAS nor plain text")


def _read_xml(data: bytes, hierarchy: Hierarchy) -> CasFile:
    document = xml.read(data)
    name = etree.QName(document.root)
    if name.localname == "XMI" and name.namespace:
        return XmiFile(document, hierarchy)
    if document.root.tag == "CAS":
        return XcasFile(document, hierarchy)
    if name.namespace == "http://uima.apache.org/resourceSpecifier":
        raise NotACasError("it is a UIMA descriptor, not a CAS")
    raise ForeignError("it is XML, but not an XMI or XCAS CAS")


def _read_json(data: bytes, hierarchy: Hierarchy) -> CasFile:
    top = jsoncas.parse(data)
    if isinstance(top, dict) and jsoncas.STRUCTURES in top:
        return jsoncas.JsonFile(data, top, hierarchy)
    if isinstance(top, dict) and ("_views" in top or "_context" in top):
        raise InputError("it is UIMA's older JSON, which UIMA cannot read back; write it as XMI")
    raise NotACasError("it is JSON, but not a JSON CAS")
