"""Reading and writing XML. Nothing is fetched or expanded, and errors quote no content."""

import codecs
import re
from dataclasses import dataclass

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import HEAD, MAX_DEPTH, mark_and_encoding
from cassis_segmenter.uima import xml11

Element = etree._Element

_ASTRAL_UTF8 = re.compile(rb"[\xf0-\xf4]...", re.DOTALL)
_DECLARATION = re.compile(
    r"""<\?xml\s+version\s*=\s*["'](?P<version>1\.[01])["']"""
    r"""(?:\s+encoding\s*=\s*["'](?P<label>[\w.-]+)["'])?[^<>]*\?>""",
    re.ASCII,
)
# Python also has codecs that are no character sets, such as punycode.
_CHARSETS = re.compile(r"ascii|iso8859-\d+|cp\d+|mac-\w+|koi8-\w|shift_jis|euc_\w+|gb\w+|big5")
_BEFORE_ROOT = re.compile(rb"\s+|<!--.*?-->|<\?.*?\?>", re.DOTALL)
_TOO_DEEP = f"boolean({'/'.join('*' * MAX_DEPTH)})"
_ADVICE = {
    "INVALID_CHAR": "a character that its XML version forbids; a form feed needs XML 1.1 and &#12;",
    "INVALID_ENCODING": "bytes that are not UTF-8; name the true encoding in its first line",
    "RESOURCE_LIMIT": f"it is nested deeper than the limit of {MAX_DEPTH}",
}


@dataclass(frozen=True)
class Document:
    """A tree and how it is stored. Its values pass through `reveal` and `hide`, for XML 1.1."""

    root: Element
    version: str = "1.0"
    mark: bytes = b""
    encoding: str = "utf-8"  # Python's name for it
    label: str = "UTF-8"  # the declaration's
    source: bytes = b""

    def reveal(self, value: str) -> str:
        return value if self.version == "1.0" else xml11.reveal(value)

    def hide(self, value: str) -> str:
        return value if self.version == "1.0" else xml11.hide(value)

    def to_bytes(self) -> bytes:
        """As UIMA does, write characters beyond the BMP as references: the XML parser of some
        Java 8 releases garbles them in attributes."""
        declaration = f'<?xml version="{self.version}" encoding="{self.label}"?>\n'.encode()
        body = etree.tostring(self.root.getroottree(), encoding="UTF-8", xml_declaration=False)
        if not body.isascii():
            body = _ASTRAL_UTF8.sub(lambda match: b"&#%d;" % ord(match[0].decode()), body)
        if self.version == "1.1":
            body = xml11.from_xml10(body.decode()).encode()
        data = b"".join((declaration, body, b"\n"))
        if self.encoding != "utf-8":
            data = data.decode().encode(self.encoding, "xmlcharrefreplace")
        return self.mark + data


def read(data: bytes) -> Document:
    """The bytes outrank the declaration: editors re-encode a file and leave its first line."""
    if not data or data.isspace():
        raise InputError("the file is empty")
    mark, encoding = mark_and_encoding(data)
    body = data[len(mark) :]
    declared = _DECLARATION.match(body[:HEAD].decode(encoding, "replace"))
    version, named = declared.group("version", "label") if declared else ("1.0", None)
    label = (encoding[:6] if mark else encoding.replace("6-", "6").replace("2-", "2")).upper()
    if named and not mark and encoding == "utf-8" and not named.upper().startswith("UTF"):
        encoding, label = _charset(named), named
    if encoding != "utf-8" or version != "1.0":
        body = _as_utf8_xml10(body, encoding, version)
    return Document(_parse(body), version, mark, encoding, label, data)


def _charset(label: str) -> str:
    try:
        name = codecs.lookup(label).name
    except LookupError:
        name = ""
    if not _CHARSETS.fullmatch(name):
        raise InputError("its first line names an unknown encoding; save it as UTF-8")
    return name


def _as_utf8_xml10(body: bytes, encoding: str, version: str) -> bytes:
    try:
        markup = body.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not valid {encoding}") from None
    if version == "1.1":
        markup = xml11.to_xml10(markup.replace("1.1", "1.0", 1))
    return markup.encode()


def _parse(body: bytes) -> Element:
    """A DOCTYPE is looked for first, so that the parser never sees an entity."""
    position = 3 * body.startswith(codecs.BOM_UTF8)
    while skipped := _BEFORE_ROOT.match(body, position):
        position = skipped.end()
    if body.startswith(b"<!DOCTYPE", position):
        raise InputError("it has a DOCTYPE, which UIMA never writes and which is not read")
    parser = etree.XMLParser(
        encoding="UTF-8",
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        collect_ids=False,
    )
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        errors = parser.error_log.filter_from_errors()
        kind = errors[0].type_name.removeprefix("ERR_") if errors else "UNKNOWN"
        cause = _ADVICE.get(kind) or kind.replace("_", " ").lower()
        if not body.rstrip().endswith(b">") or kind == "TAG_NOT_FINISHED":
            cause += "; it seems to be cut short"
        line, column = error.position
        raise InputError(f"not well-formed XML at line {line}, column {column}: {cause}") from None
    if root.xpath(_TOO_DEEP):
        raise InputError(_ADVICE["RESOURCE_LIMIT"])
    return root


def parse(data: bytes) -> Element:
    return read(data).root


def serialize(root: Element) -> bytes:
    return Document(root).to_bytes()
