"""XML 1.1 for a parser that knows only 1.0.

The control characters that only 1.1 allows are *hidden* while they are in the tree: each becomes
`_ESCAPE` and a private-use character. So does `_ESCAPE` itself, so that no text is ambiguous.
"""

import re

_ESCAPE = "\ufdd0"
_BASE = 0xE000

_CONTROLS = r"\x01-\x08\x0b\x0c\x0e-\x1f"
CONTROL = re.compile(f"[{_CONTROLS}]")
_TO_HIDE = re.compile(f"[{_CONTROLS}{_ESCAPE}]")
_HIDDEN = re.compile(f"{_ESCAPE}[\ue000-\ue01f]")
_LINE_END = re.compile("\r\x85|[\x85\u2028]")
# Written as they are, these would be refused or read as line ends.
_NEEDS_REFERENCE = re.compile(f"[{_CONTROLS}\x7f-\x9f\u2028]")
# In CDATA, comments and processing instructions, what looks like a reference is none.
_REFERENCE = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)"
    r"|&#(?:x0*([0-9a-fA-F]{1,4})|0*([0-9]{1,5}));",
    re.DOTALL,
)


def hide(value: str) -> str:
    return _TO_HIDE.sub(lambda m: _ESCAPE + chr(_BASE + (m[0] != _ESCAPE and ord(m[0]))), value)


def reveal(value: str) -> str:
    return _HIDDEN.sub(lambda m: _ESCAPE if m[0][1] == chr(_BASE) else _control(m[0]), value)


def _control(hidden: str) -> str:
    return chr(ord(hidden[1]) - _BASE)


def _hide_reference(match: re.Match[str]) -> str:
    if not match.lastindex:
        return match[0]
    character = chr(int(match[1], 16) if match[1] else int(match[2]))
    return hide(character) if _TO_HIDE.match(character) else match[0]


def to_xml10(markup: str) -> str:
    markup = _LINE_END.sub("\n", markup).replace(_ESCAPE, hide(_ESCAPE))
    return _REFERENCE.sub(_hide_reference, markup)


def from_xml10(markup: str) -> str:
    return _NEEDS_REFERENCE.sub(lambda match: f"&#{ord(match[0])};", reveal(markup))
