"""Reading and writing XML. Nothing is fetched or expanded, and errors quote no content."""

import re

from lxml import etree

from cassis_segmenter.errors import InputError

Element = etree._Element

_ASTRAL_UTF8 = re.compile(rb"[\xf0-\xf4]...", re.DOTALL)


def parse(data: bytes) -> Element:
    if not data.strip():
        raise InputError("the file is empty")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True, collect_ids=False
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        kind = parser.error_log[0].type_name if parser.error_log else "ERR_UNKNOWN"
        cause = kind.removeprefix("ERR_").replace("_", " ").lower()
        line, column = error.position
        raise InputError(
            f"not well-formed XML 1.0 at line {line}, column {column}: {cause}"
        ) from None
    about = root.getroottree().docinfo
    if about.doctype:
        raise InputError("it has a DOCTYPE, which UIMA never writes and which is not read")
    if about.xml_version != "1.0":
        raise InputError("it is XML 1.1; only XML 1.0 is read")
    return root


def serialize(root: Element) -> bytes:
    """UTF-8. As UIMA does, write characters beyond the BMP as references: the XML parser of some
    Java 8 releases garbles them in attributes."""
    body = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=False)
    if not body.isascii():
        body = _ASTRAL_UTF8.sub(lambda match: b"&#%d;" % ord(match[0].decode()), body)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + body + b"\n"
