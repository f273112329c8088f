"""Reading gold in any format, chosen by the file's extension."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from cassis_segmenter.corpus.jsonl import read_jsonl
from cassis_segmenter.corpus.pieces import NON_SENTENCE, SENTENCE, Piece, to_example
from cassis_segmenter.corpus.spans import make_example
from cassis_segmenter.document import Example
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import read_text

_MARKED_SPAN = re.compile(r"(\s*)(?:⟦([^⟦⟧⟪⟫]+)⟧|⟪([^⟦⟧⟪⟫]+)⟫)")
_BRAT_SPAN = re.compile(r"T\S*\t(\S+) (\d+)(?: \d+;\d+)* (\d+)(?:\t(.*))?")
_LINE_END = re.compile(r"\r\n?|\n")


def _read_marked(path: Path) -> Iterator[Example]:
    """Text with ⟦…⟧ round each Sentence and ⟪…⟫ round each NonSentence."""
    text, pieces, position = read_text(path), [], 0
    while match := _MARKED_SPAN.match(text, position):
        pieces.append(Piece(match[1], match[2] or match[3], SENTENCE if match[2] else NON_SENTENCE))
        position = match.end()
    if rest := text[position:].lstrip():
        line = text.count("\n", 0, len(text) - len(rest)) + 1
        raise InputError(f"{path}, line {line}: text outside ⟦…⟧ and ⟪…⟫, or an unclosed bracket")
    yield to_example(path.stem, [*pieces, Piece(text[position:], "")])


def _read_lines(path: Path) -> Iterator[Example]:
    """A sentence a line. Sentences are joined by a space, and blank lines part paragraphs."""
    pieces: list[Piece] = []
    gap = ""
    for line in _LINE_END.split(read_text(path)):
        if line.strip():
            pieces.append(Piece(gap, line.strip()))
            gap = " "
        elif pieces:
            gap = "\n\n"
    yield to_example(path.stem, pieces)


def _read_brat(path: Path) -> Iterator[Example]:
    text = read_text(path.with_suffix(".txt"))
    spans: dict[str, list[tuple[int, int]]] = {"sentence": [], "nonsentence": [], "unsure": []}
    for number, line in enumerate(_LINE_END.split(read_text(path)), 1):
        if not line.startswith("T"):
            continue
        if not (match := _BRAT_SPAN.fullmatch(line.rstrip())):
            raise InputError(f"{path}, line {number}: not a brat span")
        kind, begin, end = re.sub("[-_]", "", match[1].lower()), int(match[2]), int(match[3])
        if kind in spans:
            if not "".join(text[begin:end].split()).startswith("".join((match[4] or "").split())):
                raise InputError(
                    f"{path}, line {number}: the offsets do not give the quoted text; were the "
                    ".txt file's line ends changed?"
                )
            spans[kind].append((begin, end))
    if not any(spans.values()) and text.strip():
        raise InputError(f"{path} has no Sentence, NonSentence or Unsure span")
    yield make_example(path.stem, text, str(path), *spans.values())


def _conllu_words(rows: list[list[str]]) -> str:
    """A sentence's text from its words, where a multiword token stands for its parts."""
    parts, covered = [], 0
    for row in rows:
        first, _, last = row[0].partition("-")
        if first.isdecimal() and int(first) > covered:
            covered = int(last) if last.isdecimal() else int(first)
            parts.append(row[1] + ("" if "SpaceAfter=No" in row[9] else " "))
    return "".join(parts).strip()


def _read_conllu(path: Path) -> Iterator[Example]:
    """`# newdoc` starts a document, and `# newpar` a paragraph after a blank line."""
    name, gap, text, documents = path.stem, "", "", 0
    pieces: list[Piece] = []
    rows: list[list[str]] = []
    for number, line in enumerate([*_LINE_END.split(read_text(path)), ""], 1):
        key, _, value = (part.strip() for part in line.lstrip("# ").partition("="))
        if not line.strip():
            if rows:
                pieces.append(Piece(gap if pieces else "", text or _conllu_words(rows)))
                gap = "" if "SpaceAfter=No" in rows[-1][9] else " "
                text, rows = "", []
        elif not line.startswith("#"):
            rows.append(line.split("\t"))
            if len(rows[-1]) < 10:
                raise InputError(f"{path}, line {number}: CoNLL-U has ten columns, with tabs")
        elif key in ("newdoc", "newdoc id"):
            if pieces:
                yield to_example(name, pieces)
            documents += 1
            name, pieces = value or f"{path.stem}-{documents}", []
        elif key in ("newpar", "newpar id"):
            gap = "\n\n"
        elif key == "text":
            text = value
    if pieces:
        yield to_example(name, pieces)


def _read_cas(path: Path) -> Iterator[Example]:
    from cassis_segmenter.uima.gold import stored_spans

    try:
        text, sentences, tables = stored_spans(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    yield make_example(path.stem, text, str(path), sentences, tables)


_READERS: dict[str, Callable[[Path], Iterator[Example]]] = {
    ".jsonl": read_jsonl,
    **dict.fromkeys((".xmi", ".xml", ".xcas", ".json", ".gz", ".zip"), _read_cas),
    ".ann": _read_brat,
    ".conllu": _read_conllu,
    ".marked": _read_marked,
    ".txt": _read_lines,
}


def has_brat_file(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and path.with_suffix(".ann").exists()


def read_gold(path: Path) -> Iterator[Example]:
    """The documents of a gold file, or of all those in a folder tree.

    In a folder that has gold of another kind, `.txt` files are taken to be its raw notes.
    """
    if not path.is_dir():
        if has_brat_file(path):
            path = path.with_suffix(".ann")
        if path.suffix.lower() not in _READERS:
            raise InputError(f"{path}: gold must be a folder or a {', '.join(_READERS)} file")
        yield from _READERS[path.suffix.lower()](path)
        return
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in _READERS
        and file.name.lower() != "typesystem.xml"
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.is_file()
    ]
    if not files:
        raise InputError(f"{path} holds no {', '.join(_READERS)} file")
    for file in [file for file in files if file.suffix.lower() != ".txt"] or files:
        yield from _READERS[file.suffix.lower()](file)
