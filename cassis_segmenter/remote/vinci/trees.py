"""Frames as lxml trees and back, so that the XCAS in a frame is edited as the one in a file is."""

import re

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.remote.vinci.frames import Node
from cassis_segmenter.uima import xml

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff\ufdd0]")
_HIDDEN = re.compile("\ufdd0([0-9a-f]{4})")


class FrameDocument(xml.Document):
    """A frame can hold any Java string, also with NUL and lone surrogates, which no XML can."""

    @staticmethod
    def hide(value: str) -> str:
        return _NOT_XML.sub(lambda match: f"\ufdd0{ord(match[0]):04x}", value)

    @staticmethod
    def reveal(value: str) -> str:
        return _HIDDEN.sub(lambda match: chr(int(match[1], 16)), value)


def to_tree(node: Node) -> xml.Element:
    try:
        return _fill(etree.Element(node.name), node)
    except ValueError:
        raise InputError("the CAS has a type or a feature whose name is no XML name") from None


def _fill(element: xml.Element, node: Node) -> xml.Element:
    for name, value in node.attributes.items():
        element.set(_plain(name), FrameDocument.hide(value))
    element.text = node.text and FrameDocument.hide(node.text)
    for child in node.children:
        # UIMA writes the _colon_ in a type's name as a colon, and reads both.
        _fill(etree.SubElement(element, _plain(child.name.replace(":", "_colon_"))), child)
    return element


def _plain(name: str) -> str:
    if name.startswith("{"):  # lxml would take it for a namespace
        raise ValueError
    return name


def to_node(element: xml.Element) -> Node:
    """Drops namespaces, comments and the white space between elements."""
    reveal = FrameDocument.reveal
    children = [to_node(child) for child in element.iterchildren("*")]
    return Node(
        str(element.tag).rpartition("}")[2],
        None if children else element.text and reveal(element.text),
        children,
        {name: reveal(value) for name, value in element.items()},
    )
