"""Recognising a stored CAS by its content."""

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import xml
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import CasFile
from cassis_segmenter.uima.xcas import XcasFile
from cassis_segmenter.uima.xmi import XmiFile

MAX_BYTES = 512 * 2**20  # of one file, and of what a compressed file expands to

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


class NotACasError(InputError):
    """The file is a UIMA descriptor, such as a type system."""


def read_cas(data: bytes, hierarchy: Hierarchy) -> CasFile:
    if data.startswith((b"UIMA", b"AMIU", b"\xac\xed")):
        raise InputError("it is a binary or Java-serialised CAS; have UIMA write it as XMI")
    document = xml.read(data)
    name = etree.QName(document.root)
    if name.localname == "XMI" and name.namespace:
        return XmiFile(document, hierarchy)
    if name.localname == "CAS":
        return XcasFile(document, hierarchy)
    if name.namespace == "http://uima.apache.org/resourceSpecifier":
        raise NotACasError("it is a UIMA descriptor, not a CAS")
    raise InputError("it is XML, but not an XMI CAS")
