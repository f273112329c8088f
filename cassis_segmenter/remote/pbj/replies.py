"""What to answer to a PBJ request."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from cassis_segmenter.errors import InputError, describe
from cassis_segmenter.segmenter import Segmenter
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument

# PBJ has no error message. No type system has this type, so the receiver throws and names it.
FAILURE = (
    b'<?xml version="1.0" encoding="UTF-8"?>'
    b'<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmi:version="2.0" '
    b'xmlns:error="http:///cassis/segmenter/error.ecore">'
    b'<error:NotSegmentedSeeWorkerLog xmi:id="1"/></xmi:XMI>'
)

_XMI = re.compile(rb"(<\?xml[^>]*>)?\s*<([\w.-]+:)?XMI[\s/>]")
_BEYOND_REFERENCES = re.compile(r"<!\[CDATA\[|<[^\s<>]*[^\x00-\x7f]")


class Reply(NamedTuple):
    """`cause` says why the request was not annotated, in words that are safe to log."""

    body: bytes
    cause: str = ""


@dataclass(frozen=True)
class Responder:
    """With `pass_failures`, XMI that cannot be annotated goes back as it came."""

    segmenter: Segmenter
    options: Options
    hierarchy: Hierarchy
    pass_failures: bool = False

    def reply_to(self, request: bytes) -> Reply:
        """Never raises, and never gives an empty body: cTAKES would reuse the previous note."""
        fallback = FAILURE
        try:
            if not _XMI.match(request):
                raise InputError("it is not an XMI document")
            xmi = _as_ascii(request)
            if self.pass_failures:
                fallback = xmi
            document = StoredDocument(xmi, self.options, self.hierarchy)
            annotated, _ = document.finish(self.segmenter.segment_many(document.texts))
            return Reply(_as_ascii(annotated))
        except Exception as error:
            return Reply(fallback, describe(error))


def _as_ascii(xmi: bytes) -> bytes:
    """The receiver decodes 1,024 bytes at a time, which would break a longer character in two."""
    if xmi.isascii():
        return xmi
    try:
        text = xmi.decode()
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not valid UTF-8") from None
    if _BEYOND_REFERENCES.search(text):
        raise InputError("it has CDATA or a type name that is not ASCII, which PBJ cannot return")
    return text.encode("ascii", "xmlcharrefreplace")
