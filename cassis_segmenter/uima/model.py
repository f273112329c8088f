"""What the annotator needs of a CAS, whatever form it is stored in. Offsets are code points."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from cassis_segmenter.uima.hierarchy import Hierarchy

Features = Mapping[str, str | int | None]


class Annotation(NamedTuple):
    """`handle` is the stored form's own object for it."""

    begin: int
    end: int
    handle: Any


class NewAnnotation(NamedTuple):
    begin: int
    end: int
    features: Features


class View(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def text(self) -> str | None: ...

    @property
    def is_remote(self) -> bool:
        """Whether the sofa is a URI."""
        ...

    def select(self, wanted: Callable[[str], bool]) -> list[Annotation]:
        """The indexed annotations whose type name is `wanted`."""
        ...

    def get(self, annotation: Annotation, feature: str) -> str | None: ...

    def update(self, annotation: Annotation, new: NewAnnotation) -> None:
        """Give an annotation these offsets and features. None unsets a feature."""
        ...

    def add(self, type_name: str, annotations: Sequence[NewAnnotation]) -> None: ...

    def remove(self, annotations: Sequence[Annotation]) -> None:
        """Take them out of the index. Those that something refers to stay in the CAS."""
        ...


class Cas(Protocol):
    @property
    def views(self) -> Sequence[View]: ...

    @property
    def hierarchy(self) -> Hierarchy: ...

    def type_evidence(self) -> Iterable[Iterable[str]]:
        """Names of types or packages that tell whose CAS this is, strongest evidence first."""
        ...


class CasFile(Cas, Protocol):
    def to_bytes(self) -> bytes:
        """The file with its changes; the very bytes that were read if there are none."""
        ...
