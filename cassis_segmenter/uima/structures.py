"""Editing a stored CAS in place, so that all that we do not understand stays as it is.

Ids, offsets and the care for references are here. XMI, XCAS and JSON CAS add only their syntax:
`S` is the form's own object for a feature structure.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import names
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import Annotation, NewAnnotation
from cassis_segmenter.uima.offsets import Utf16

S = TypeVar("S")
Value = str | int

SOFA = "uima.cas.Sofa"


class Structures(ABC, Generic[S]):
    """All the feature structures of a CAS, by type name."""

    id_label: str  # what the form calls an id
    sofa_link: str  # and the feature that every annotation has
    views: Sequence["StructureView[S]"]

    def __init__(self, typed: Iterable[tuple[str, S]], hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self.changed = False
        self.by_type: defaultdict[str, list[S]] = defaultdict(list)
        ids = []
        for type_name, structure in typed:
            self.by_type[type_name].append(structure)
            if (value := self.id_of(structure)) is not None:
                ids.append(value)
        try:
            numbers = set(map(int, ids))
        except ValueError:
            raise InputError(f"an {self.id_label} is not a number") from None
        if len(numbers) < len(ids):
            raise InputError(f"two structures have the same {self.id_label}")
        self._ids = frozenset(ids)
        self._last_id = max(0, max(numbers, default=0))

    @abstractmethod
    def id_of(self, structure: S) -> str | None: ...

    @abstractmethod
    def get(self, structure: S, feature: str) -> str | None: ...

    @abstractmethod
    def put(self, structure: S, feature: str, value: Value | None) -> None:
        """None unsets the feature."""

    @abstractmethod
    def references(self, type_name: str, structures: list[S], among: set[str]) -> set[str]:
        """The ids `among` those given that the structures may refer to or hold in an index."""

    @abstractmethod
    def ending_after(self, offset: int) -> Iterable[tuple[str, S]]:
        """The structures whose feature `end` is larger, with their type names."""

    @abstractmethod
    def delete(self, structures: list[S]) -> None: ...

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    def type_evidence(self) -> Iterator[Iterable[str]]:
        yield self.by_type
        yield self.declared()
        yield self.hierarchy.supertypes

    def declared(self) -> Iterable[str]:
        """The types or packages that the file names, whether or not it uses them."""
        return ()

    def reserve(self, mentioned: set[str]) -> None:
        """Keep new structures off these ids. Real files list members that they lack."""
        lacking = (each for each in mentioned - self._ids if each.isdecimal() and len(each) < 11)
        self._last_id = max([self._last_id, *map(int, lacking)])

    def new_id(self) -> int:
        self._last_id += 1
        if self._last_id >= 2**31:
            raise InputError(f"its {self.id_label}s leave no room for new ones that Java can read")
        return self._last_id

    def discard_unused(self, structures: list[S]) -> None:
        """Delete those of `structures` that nothing else refers to or indexes."""
        leaving = set(map(id, structures))
        among = {number for each in structures if (number := self.id_of(each))}
        doomed: dict[object, tuple[str, S]] = {}
        found: list[str] = []
        for name, group in self.by_type.items():
            staying = [each for each in group if id(each) not in leaving]
            found += self.references(name, staying, among)
            if len(staying) < len(group):
                doomed |= {self.id_of(s) or id(s): (name, s) for s in group if id(s) in leaving}
        while found:
            if spared := doomed.pop(found.pop(), None):
                found += self.references(spared[0], [spared[1]], among)
        gone = {id(each) for _, each in doomed.values()}
        for name in {name for name, _ in doomed.values()}:
            self.by_type[name] = [each for each in self.by_type[name] if id(each) not in gone]
        self.delete([each for _, each in doomed.values()])


class StructureView(ABC, Generic[S]):
    def __init__(self, file: Structures[S], sofa: S, text_feature: str = "sofaString") -> None:
        self._file = file
        self.name = file.get(sofa, "sofaID") or names.INITIAL_VIEWS[0]
        self.text = file.get(sofa, text_feature)
        self.is_remote = self.text is None and file.get(sofa, "sofaURI") is not None

    @abstractmethod
    def _indexed(self, structures: list[S]) -> list[S]:
        """Those that are in this view's index."""

    @abstractmethod
    def _create(self, type_name: str, features: dict[int, dict[str, Value]]) -> list[S]:
        """Make and index an annotation for each id."""

    @abstractmethod
    def _unindex(self, structures: list[S]) -> None: ...

    @cached_property
    def _offsets(self) -> Utf16:
        """An annotation of any type that ends past the text shows that the text has been changed,
        as by a tool that rewrote its line ends. Offsets cannot be trusted then."""
        offsets, file = Utf16(self.text or ""), self._file
        for name, each in file.ending_after(offsets.length):
            if file.get(each, file.sofa_link) and self._indexed([each]):
                raise self._bad_range(name, each, offsets)
        return offsets

    def _bad_range(self, type_name: str, structure: S, offsets: Utf16) -> InputError:
        kind, file = type_name.rpartition(".")[2], self._file
        return InputError(
            f"the {kind} with {file.id_label} {file.id_of(structure)} has offsets that are no "
            f"range in the text's {offsets.length} UTF-16 units"
        )

    def select(self, wanted: Callable[[str], bool]) -> list[Annotation]:
        offsets, get, found = self._offsets, self._file.get, []
        for name in filter(wanted, self._file.by_type):
            for each in self._indexed(self._file.by_type[name]):
                try:
                    begin, end = int(get(each, "begin") or 0), int(get(each, "end") or 0)
                except ValueError:
                    begin = end = -1
                if not 0 <= begin <= end <= offsets.length:
                    raise self._bad_range(name, each, offsets)
                begin, end = offsets.to_points(begin, end)
                found.append(Annotation(begin, end, each))
        return found

    def get(self, annotation: Annotation, feature: str) -> str | None:
        return self._file.get(annotation.handle, feature)

    def _values(self, new: NewAnnotation) -> dict[str, Value | None]:
        to_units = self._offsets.to_units
        return {"begin": to_units(new.begin), "end": to_units(new.end), **new.features}

    def update(self, annotation: Annotation, new: NewAnnotation) -> None:
        for name, value in self._values(new).items():
            if self.get(annotation, name) != (None if value is None else str(value)):
                self._file.put(annotation.handle, name, value)
                self._file.changed = True

    def add(self, type_name: str, annotations: Sequence[NewAnnotation]) -> None:
        if not annotations:
            return
        features = {
            self._file.new_id(): {k: v for k, v in self._values(new).items() if v is not None}
            for new in annotations
        }
        self._file.by_type[type_name] += self._create(type_name, features)
        self._file.changed = True

    def remove(self, annotations: Sequence[Annotation]) -> None:
        if not annotations:
            return
        structures = [annotation.handle for annotation in annotations]
        self._unindex(structures)
        self._file.changed = True
        self._file.discard_unused(structures)


class ListedView(StructureView[S]):
    """A view whose index is a list of ids."""

    def __init__(self, file: Structures[S], sofa: S, members: Iterable[str]) -> None:
        super().__init__(file, sofa)
        self._members = set(members)
        file.reserve(self._members)

    @abstractmethod
    def _create_listed(self, type_name: str, features: dict[int, dict[str, Value]]) -> list[S]: ...

    @abstractmethod
    def _drop(self, ids: set[str | None]) -> None: ...

    def _indexed(self, structures: list[S]) -> list[S]:
        members, id_of = self._members, self._file.id_of
        return [each for each in structures if id_of(each) in members]

    def _create(self, type_name: str, features: dict[int, dict[str, Value]]) -> list[S]:
        self._members.update(map(str, features))
        return self._create_listed(type_name, features)

    def _unindex(self, structures: list[S]) -> None:
        ids = set(map(self._file.id_of, structures))
        self._members.difference_update(ids)
        self._drop(ids)
