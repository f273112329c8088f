"""A `cassis.Cas` in memory. Its offsets are code points already."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import Annotation, Features, NewAnnotation
from cassis_segmenter.uima.typesystem import Descriptor


class MemoryCas:
    def __init__(self, cas: Any) -> None:
        self._cas = cas
        types = cas.typesystem.get_types()
        self.hierarchy = Hierarchy({each.name: each.supertype.name for each in types})
        self.views = [_MemoryView(cas.get_view(sofa.sofaID)) for sofa in cas.sofas]

    def type_evidence(self) -> Iterator[Iterable[str]]:
        yield (each.type.name for view in self._cas.views for each in view.get_all_fs())
        yield self.hierarchy.supertypes

    def declare(self, type_names: Iterable[str]) -> None:
        """Add the types that the type system lacks. cassis cannot add features to a type in use."""
        typesystem = self._cas.typesystem
        wanted = Descriptor().declare(type_names).hierarchy()
        for name, supertype in wanted.supertypes.items():
            if name not in self.hierarchy.supertypes:
                typesystem.create_type(name, supertype)
        for (name, feature), range_name in wanted.ranges.items():
            if name not in self.hierarchy.supertypes:
                typesystem.create_feature(name, feature, range_name)


def _declared(kind: Any, new: NewAnnotation) -> Features:
    return {name: value for name, value in new.features.items() if kind.get_feature(name)}


class _MemoryView:
    def __init__(self, view: Any) -> None:
        self._view = view
        self.name: str = view.get_sofa().sofaID
        self.text: str | None = view.sofa_string
        self.is_remote = self.text is None and view.sofa_uri is not None

    def select(self, wanted: Callable[[str], bool]) -> list[Annotation]:
        everything = self._view.select("uima.tcas.Annotation")
        types = set(filter(wanted, {each.type.name for each in everything}))
        found = [
            Annotation(a.begin or 0, a.end or 0, a) for a in everything if a.type.name in types
        ]
        for begin, end, each in found:
            if not 0 <= begin <= end <= len(self.text or ""):
                raise InputError(f"the {each.type.name} at {begin}-{end} is not within the text")
        return found

    def get(self, annotation: Annotation, feature: str) -> str | None:
        value = getattr(annotation.handle, feature, None)
        return None if value is None else str(value)

    def update(self, annotation: Annotation, new: NewAnnotation) -> None:
        for name, value in _declared(annotation.handle.type, new).items():
            setattr(annotation.handle, name, value)

    def add(self, type_name: str, annotations: Sequence[NewAnnotation]) -> None:
        if annotations:
            make = self._view.typesystem.get_type(type_name)
            self._view.add_all(
                make(begin=a.begin, end=a.end, **_declared(make, a)) for a in annotations
            )

    def remove(self, annotations: Sequence[Annotation]) -> None:
        for annotation in annotations:
            self._view.remove(annotation.handle)
