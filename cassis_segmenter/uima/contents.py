"""The CASes in a file, however they are wrapped, and the way back to that file's bytes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePosixPath

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import naming, too_large
from cassis_segmenter.uima import archives
from cassis_segmenter.uima.formats import ForeignError, form_of, may_be_document, read_cas
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import CasFile
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.plain import new_cas
from cassis_segmenter.uima.typesystem import FILE_NAME, Descriptor

_PROJECT_FOLDERS = ("annotation/", "curation/")

Written = Mapping[CasFile, Iterable[str]]  # the types that each CAS's descriptor must declare


@dataclass(frozen=True)
class Contents:
    cases: list[tuple[str, CasFile]]  # each with its place in an archive, or ""
    write: Callable[[Written], bytes]
    new_types: frozenset[str] = frozenset()  # of a CAS that was made for a note
    suffix: str = ""


@dataclass(frozen=True)
class _Context:
    hierarchy: Hierarchy
    allowance: archives.Allowance
    for_notes: Options | None
    depth: int = 0

    def inside(self) -> "_Context":
        if self.depth == archives.MAX_NESTING:
            raise InputError(f"it has more than {archives.MAX_NESTING} archives inside each other")
        return replace(self, depth=self.depth + 1)


def read_contents(
    data: bytes, name: str, hierarchy: Hierarchy, max_bytes: int, for_notes: Options | None = None
) -> Contents:
    """`name` may be empty. Plain text is refused unless there are options `for_notes`."""
    if len(data) > max_bytes:
        raise too_large(max_bytes)
    return _read(data, name, _Context(hierarchy, archives.Allowance(max_bytes), for_notes))


def _read(data: bytes, name: str, context: _Context) -> Contents:
    form = form_of(data, name)
    if form == "gzip":
        return _read_gzip(data, name, context.inside())
    if form == "zip":
        return _read_zip(data, replace(context.inside(), for_notes=None))
    if form == "text" and context.for_notes:
        note, types = new_cas(data, name, context.for_notes, context.hierarchy)
        return Contents([("", note)], lambda _: note.to_bytes(), types, ".xmi")
    cas = read_cas(data, context.hierarchy, name)
    return Contents([("", cas)], lambda _: cas.to_bytes())


def _read_gzip(data: bytes, name: str, context: _Context) -> Contents:
    unpacked = archives.gunzip(data, context.allowance)
    inner = _read(unpacked, name[:-3] if name.lower().endswith(".gz") else name, context)

    def write(types: Written) -> bytes:
        written = inner.write(types)
        return data if written == unpacked else archives.regzip(written)

    return inner if inner.suffix else replace(inner, write=write)  # a new .xmi is plain XMI


def _read_zip(data: bytes, context: _Context) -> Contents:
    archive = archives.Zip(data, context.allowance)
    paths = {name: PurePosixPath(name.replace("\\", "/")) for name in archive.members}
    descriptors = {
        p.parent: name for name, p in paths.items() if p.name.lower() == FILE_NAME.lower()
    }
    found: dict[str, Contents] = {}
    described: defaultdict[str, list[CasFile]] = defaultdict(list)
    for name, path in paths.items():
        if not _may_hold_cas(name, path, archive.is_project):
            continue
        hierarchy = context.hierarchy
        descriptor = next((descriptors[each] for each in path.parents if each in descriptors), "")
        if descriptor:
            with naming(descriptor):
                hierarchy = _hierarchy(archive.members[descriptor])
        with naming(name), suppress(ForeignError):
            found[name] = _read(
                archive.members[name], path.name, replace(context, hierarchy=hierarchy)
            )
            described[descriptor] += [cas for _, cas in found[name].cases]
    if not found:
        raise ForeignError(
            "it is an INCEpTION project with no XMI or JSON CAS; export it with one of them "
            "as the secondary format"
            if archive.is_project
            else "it is a zip file that holds no CAS; if it holds notes, unpack it into a folder"
        )

    def write(types: Written) -> bytes:
        written = {name: inner.write(types) for name, inner in found.items()}
        if any(written[name] != archive.members[name] for name in found):
            for name in filter(None, described):
                needed = frozenset(each for cas in described[name] for each in types[cas])
                with naming(name):
                    written[name] = _declaring(archive.members[name], needed)
        return archive.rewritten(written)

    cases = [
        (f"{name}: {place}" if place else name, cas)
        for name, inner in found.items()
        for place, cas in inner.cases
    ]
    return Contents(cases, write)


def _may_hold_cas(name: str, path: PurePosixPath, in_project: bool) -> bool:
    if in_project and not name.removeprefix("/").startswith(_PROJECT_FOLDERS):
        return False
    return not name.endswith("/") and may_be_document(path.name)


# Each document of a project export has its own copy of one type system.
@lru_cache(maxsize=1)
def _hierarchy(descriptor: bytes) -> Hierarchy:
    return Descriptor().merge(descriptor).hierarchy()


@lru_cache(maxsize=1)
def _declaring(descriptor: bytes, types: frozenset[str]) -> bytes:
    return Descriptor().merge(descriptor).declare(types).to_bytes()
