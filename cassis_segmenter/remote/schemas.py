"""The HTTP requests and replies, and what is said about a request that does not fit."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from cassis_segmenter.uima.options import Existing, Options, Profile, Tables

Pair = tuple[StrictInt, StrictInt]
# Checking stops at the first bad pair: a list of a million would make a million errors.
Pairs = Annotated[list[Pair], Field(fail_fast=True)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SegmentRequest(_Request):
    text: str
    zones: Pairs = Field([], description="No span crosses the edge of one of these ranges.")
    tokens: Pairs = Field([], description="No span begins or ends inside one of these ranges.")
    offset_unit: Literal["codepoint", "utf16"] = Field(
        "codepoint", description="Of the request and of the reply."
    )
    tables: Tables = Field("exclude", description="rows also makes a sentence of each table row.")


class SegmentReply(BaseModel):
    sentences: Pairs
    non_sentences: Pairs


class TypeOptions(_Request):
    profile: Profile = "auto"
    sentence_type: str | None = None
    non_sentences: bool = True


class AnnotateOptions(TypeOptions):
    """The options of `cassis-segment annotate`."""

    view: list[str] = []
    skip_segment: list[str] = []
    tables: Tables = "rows"
    existing: Existing = "replace"

    def checked(self) -> Options:
        values = dict(self)
        return Options(views=values.pop("view"), skip_segments=values.pop("skip_segment"), **values)


class Group(_Request):
    """The indexed annotations of exactly one type."""

    type: str
    spans: Pairs
    ids: list[str | None] = Field([], description="Their feature `id`, if the type has one.")


class OutlineView(_Request):
    name: str
    text: str | None = None
    is_uri: bool = False
    annotations: list[Group] = []


class Outline(_Request):
    """What the rules need to know of a CAS. Offsets are UTF-16."""

    views: list[OutlineView]
    used_types: list[str] = Field([], description="The types of all indexed structures.")
    packages: list[str] = Field([], description="The packages of the type system.")
    supertypes: dict[str, str] = Field({}, description="Above the annotations and sentence_type.")
    options: AnnotateOptions = AnnotateOptions()


class Edit(BaseModel):
    action: Literal["add", "update", "remove"]
    view: str
    type: str
    index: int | None = Field(None, description="To update or remove: the place in its `spans`.")
    features: dict[str, str | int | None] = Field({}, description="With `begin` and `end`.")


class EditsReply(BaseModel):
    status: Literal["annotated", "kept", "no_text"]
    edits: list[Edit]


class ModelReply(BaseModel):
    name: str
    architecture: str
    window: str
    window_size: int
    device: str
    version: str = Field(description="Of cassis-segment.")


class Problem(BaseModel):
    detail: str = Field(description="The cause. It never quotes a note.")


_FIELDS = {"body", "query"}.union(
    *(kind.model_fields for kind in (SegmentRequest, AnnotateOptions, Group, OutlineView, Outline))
)


def explain(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, without its input and without keys that the client made up."""
    place = error["loc"]
    if error["type"] == "json_invalid":
        return f"the body is not JSON from character {place[-1]}"
    cause = error["msg"]
    if error["type"] == "extra_forbidden":
        place, cause = place[:-1], "it has an unknown name; /openapi.json lists the known ones"
    shown = ".".join(str(part) for part in place if isinstance(part, int) or part in _FIELDS)
    return f"{shown}: {cause}"
