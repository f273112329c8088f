"""Recognising a stored CAS by its content."""

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import xml
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import CasFile
from cassis_segmenter.uima.xmi import XmiFile


class NotACasError(InputError):
    """The file is a UIMA descriptor, such as a type system."""


def read_cas(data: bytes, hierarchy: Hierarchy) -> CasFile:
    if data.startswith((b"UIMA", b"AMIU", b"\xac\xed")):
        raise InputError("it is a binary or Java-serialised CAS; have UIMA write it as XMI")
    root = xml.parse(data)
    name = etree.QName(root)
    if name.localname == "XMI" and name.namespace:
        return XmiFile(data, root, hierarchy)
    if name.localname == "CAS":
        raise InputError("it is XCAS; have UIMA write it as XMI")
    if name.namespace == "http://uima.apache.org/resourceSpecifier":
        raise NotACasError("it is a UIMA descriptor, not a CAS")
    raise InputError("it is XML, but not an XMI CAS")
