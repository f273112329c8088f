"""Notes as XMI that can be corrected in INCEpTION."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cassis_segmenter.document import Segmentation, Span
from cassis_segmenter.errors import InputError, OptionError
from cassis_segmenter.files import write_atomically
from cassis_segmenter.review.differences import rows_of
from cassis_segmenter.review.findings import Finding
from cassis_segmenter.segment.tokens import LINE_BREAKS, tokenize
from cassis_segmenter.uima import names
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import NewAnnotation
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.plain import new_cas
from cassis_segmenter.uima.typesystem import FILE_NAME, Descriptor

# What XML 1.0 cannot hold, a byte order mark, and a CR alone, which INCEpTION may not show.
_UNPORTABLE = re.compile("[\0-\x08\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff\ufeff]|\r(?!\n)")
_TOKEN_TYPE = f"""<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
<types><typeDescription><name>{names.DKPRO_TOKEN}</name>
<description>A sentence may start at any token.</description>
<supertypeName>uima.tcas.Annotation</supertypeName></typeDescription></types>
</typeSystemDescription>"""


def portable(text: str) -> str:
    """The text with the same length, lines and blanks, in characters that INCEpTION can take."""
    return _UNPORTABLE.sub(
        lambda match: "\n" if match[0] in LINE_BREAKS else " " if match[0].isspace() else "\ufffd",
        text,
    )


def as_xmi(text: str, found: Segmentation, name: str) -> bytes:
    """INCEpTION splits and joins sentences but makes none, and splits only between tokens.

    So every row of a NonSentence is a sentence, even a rule, and the tokens are the model's.
    """
    cas, _ = new_cas(
        portable(text).encode("utf-8-sig"), name, Options(profile="dkpro"), Hierarchy()
    )
    rows = (row for table in found.non_sentences for row in rows_of(text, table))
    tokens = tokenize(text)
    layers: dict[str, Iterable[Span]] = {
        names.DKPRO_SENTENCE: sorted([*found.sentences, *rows]),
        names.NON_SENTENCE: found.non_sentences,
        names.DKPRO_TOKEN: map(Span, tokens.begins.tolist(), tokens.ends.tolist()),
    }
    for kind, spans in layers.items():
        cas.views[0].add(kind, [NewAnnotation(span.begin, span.end, {}) for span in spans])
    return cas.to_bytes()


def check_unused(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise OptionError(
            f"{folder} is not a new or empty folder; choose another, so that no correction is lost"
        )


def file_names(findings: Sequence[Finding]) -> list[str]:
    """The rank keeps them apart. The rest is the note's id, as far as any file system takes it."""
    width = max(2, len(str(len(findings))))
    ids = (re.sub(r"[^A-Za-z0-9_]+", "-", each.note.id)[:60].strip("-") for each in findings)
    return [f"{rank:0{width}}-{key or 'note'}.xmi" for rank, key in enumerate(ids, 1)]


def write_copy(finding: Finding, path: Path) -> None:
    _write_new(path, as_xmi(finding.note.text, finding.found, path.name))


def write_type_system(folder: Path) -> None:
    types = (names.DKPRO_METADATA, names.DKPRO_SENTENCE, names.NON_SENTENCE)
    _write_new(
        folder / FILE_NAME, Descriptor().declare(types).merge(_TOKEN_TYPE.encode()).to_bytes()
    )


def _write_new(path: Path, data: bytes) -> None:
    """The folder was empty when the run began, but a run can be long."""
    if os.path.lexists(path):
        raise InputError(f"{path} is there already, and was left alone")
    write_atomically(path, data)
