"""XTalk, the binary form of XML in which Vinci sends its frames.

A frame does not say how long it is, so the limits are counted down while it is read.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from cassis_segmenter.errors import InputError

_HEADER = b"X\x00\x00\x00\x00\x01E"  # a document of version 0, with one part, which is an element
_ASTRAL = re.compile("[\U00010000-\U0010ffff]+")


@dataclass(frozen=True)
class Limits:
    """For one frame. Its parts are its elements, attributes and pieces of text."""

    size: int = 256 * 2**20
    parts: int = 5_000_000
    depth: int = 32
    attributes: int = 1024  # of one element; lxml needs quadratic time for them


@dataclass(slots=True)
class Node:
    """An element. No text and an empty text differ, as they do in a UIMA array."""

    name: str
    text: str | None = None
    children: list["Node"] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)

    def child(self, name: str) -> "Node | None":
        return next((each for each in self.children if each.name == name), None)


def read_frame(read: Callable[[int], bytes], limits: Limits) -> Node:
    """`read` gives as many bytes as it is asked for, unless the stream ends first."""
    return _Reader(read, limits).frame()


class _Reader:
    def __init__(self, read: Callable[[int], bytes], limits: Limits) -> None:
        self._read, self._limits = read, limits
        self._bytes_left, self._parts_left = limits.size, limits.parts

    def frame(self) -> Node:
        if self._take(len(_HEADER)) != _HEADER:
            raise InputError("it is no Vinci frame; the descriptor's protocol must be Vinci")
        self._spend(1)
        return self._element(depth=1)

    def _element(self, depth: int) -> Node:
        if depth > self._limits.depth:
            raise InputError(f"the frame is nested deeper than the limit of {self._limits.depth}")
        node = Node(self._string(), attributes=self._attributes())
        texts = []
        for _ in range(self._spend(self._number())):
            marker = self._take(1)
            if marker == b"E":
                node.children.append(self._element(depth + 1))
            elif marker == b"s":
                texts.append(self._string())
            else:
                raise InputError("the frame has a part that is neither an element nor text")
        node.text = "".join(texts) if texts else None
        return node

    def _attributes(self) -> dict[str, str]:
        count, limit = self._spend(self._number()), self._limits.attributes
        if count > limit:
            raise InputError(f"an element has more attributes than the limit of {limit}")
        attributes = {self._string(): self._string() for _ in range(count)}
        if len(attributes) < count:
            raise InputError("an element has the same attribute twice")
        return attributes

    def _spend(self, parts: int) -> int:
        self._parts_left -= parts
        if self._parts_left < 0:
            raise InputError(f"the frame has more parts than the limit of {self._limits.parts}")
        return parts

    def _string(self) -> str:
        return _decode(self._take(self._number()))

    def _number(self) -> int:
        """Read without a sign, so that a negative one is over every limit."""
        return int.from_bytes(self._take(4), "big")

    def _take(self, size: int) -> bytes:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise InputError(f"the frame is larger than the limit of {self._limits.size} bytes")
        data = self._read(size)
        if len(data) < size:
            raise InputError("the frame is cut short")
        return data


def _decode(data: bytes) -> str:
    """CESU-8: Java encodes each half of a surrogate pair on its own."""
    try:
        text = data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise InputError("the frame has a string that is not CESU-8") from None
    if b"\xed" not in data:
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _halves(match: re.Match[str]) -> str:
    return "".join(map(chr, memoryview(match[0].encode("utf-16")).cast("H")[1:]))


def write_frame(root: Node) -> bytearray:
    out = bytearray(_HEADER)
    _write_element(root, out)
    return out


def _write_element(node: Node, out: bytearray) -> None:
    _write_string(node.name, out)
    out += len(node.attributes).to_bytes(4, "big")
    for name, value in node.attributes.items():
        _write_string(name, out)
        _write_string(value, out)
    out += (len(node.children) + (node.text is not None)).to_bytes(4, "big")
    if node.text is not None:
        out += b"s"
        _write_string(node.text, out)
    for child in node.children:
        out += b"E"
        _write_element(child, out)


def _write_string(text: str, out: bytearray) -> None:
    data = (text if text.isascii() else _ASTRAL.sub(_halves, text)).encode("utf-8", "surrogatepass")
    out += len(data).to_bytes(4, "big")
    out += data
