"""Annotating one CAS, in two steps: find the texts to segment, then write the results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import names
from cassis_segmenter.uima.fitting import Placed, Segment, Zones, fit
from cassis_segmenter.uima.model import Annotation, Cas, NewAnnotation, View
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.typesystem import Descriptor, sentence_types, written_types


@dataclass(frozen=True)
class Outcome:
    """`status` is "annotated", "kept" (it had sentences) or "no_text"."""

    status: str
    sentences: int = 0
    non_sentences: int = 0


def profiles_for(evidence: Iterable[Iterable[str]], options: Options) -> frozenset[str]:
    if options.profile != "auto":
        return frozenset(("ctakes", "dkpro") if options.profile == "both" else (options.profile,))
    prefixes = {"ctakes": (names.CTAKES_PREFIX,), "dkpro": names.DKPRO_PREFIXES}
    for group in (*evidence, [options.sentence_type or names.CTAKES_SENTENCE]):
        found = {key for name in set(group) for key in prefixes if name.startswith(prefixes[key])}
        if found:
            return frozenset(found)
    return frozenset()  # a custom type in a CAS of neither kind


def declare_written(types: Descriptor, options: Options) -> Descriptor:
    """Add the types that these options write. With nothing to go by, `auto` adds both profiles'."""
    known = types.hierarchy().supertypes
    if options.profile == "auto" and not known and not options.sentence_type:
        options = replace(options, profile="both")
    profiles = profiles_for([known], options)
    return types.declare(written_types(profiles, options.sentence_type, options.non_sentences))


def choose_views(cas: Cas, wanted: Sequence[str]) -> list[View]:
    """The views with text among those `wanted`; by default the one that holds the note."""
    by_name = {view.name: view for view in cas.views}
    if initial := by_name.get(names.INITIAL_VIEWS[1]):
        by_name.setdefault(names.INITIAL_VIEWS[0], initial)
    if missing := [name for name in wanted if name not in by_name]:
        known = ", ".join(view.name for view in cas.views) or "none"
        raise InputError(f"it has no view {missing[0]}; its views are: {known}")
    if wanted:
        chosen = list(dict.fromkeys(by_name[name] for name in wanted))
    else:
        usual = (by_name.get(name) for name in (names.CDA_VIEW, names.INITIAL_VIEWS[0]))
        chosen = [view for view in usual if view and view.text is not None][:1]
        chosen = chosen or [view for view in cas.views if view.text] or list(cas.views)
        if len(chosen) > 1 and chosen[0].text:
            found = ", ".join(view.name for view in chosen)
            raise InputError(f"several views have text ({found}); choose with --view")
    if any(view.is_remote for view in chosen):
        raise InputError(
            "its sofa is only a URI, which is never fetched; write the CAS with its text inside"
        )
    return [view for view in chosen if view.text and not view.text.isspace()]


@dataclass(frozen=True)
class _Task:
    view: View
    text: str
    zones: Zones
    old: dict[str, list[Annotation]]  # by each type to write
    needs_segment: bool


class Job:
    """Reads what it needs at once, so that a CAS that is refused has not been changed."""

    def __init__(self, cas: Cas, options: Options) -> None:
        self._cas, self._options = cas, options
        self.profiles = profiles_for(cas.type_evidence(), options)
        self.types = written_types(self.profiles, options.sentence_type, options.non_sentences)
        views = choose_views(cas, options.views)
        self._has_text = bool(views)
        self._tasks = [task for view in views if (task := self._plan(view))]

    @property
    def texts(self) -> list[str]:
        return [task.text for task in self._tasks]

    def _select(self, view: View, ancestor: str) -> list[Annotation]:
        return view.select(lambda name: self._cas.hierarchy.is_a(name, ancestor))

    def _plan(self, view: View) -> _Task | None:
        options, text = self._options, view.text or ""
        targets = sentence_types(self.profiles, options.sentence_type)
        old = {name: self._select(view, name) for name in targets}
        if options.existing == "fail" and any(old.values()):
            raise InputError(
                f"the view {view.name} has sentences already; use --existing replace or keep"
            )
        if options.existing == "keep" and any(old.values()):
            old = {name: found for name, found in old.items() if not found}
            if not old:
                return None
        else:
            old[names.NON_SENTENCE] = self._select(view, names.NON_SENTENCE)

        segments: list[Segment] = []
        if "ctakes" in self.profiles:
            found = self._select(view, names.CTAKES_SEGMENT)
            segments = [Segment(each.begin, each.end, view.get(each, "id")) for each in found]
        needs_segment = "ctakes" in self.profiles and not segments
        if needs_segment:
            segments = [Segment(0, len(text), names.WHOLE_TEXT_SEGMENT)]
        zones = Zones(
            segments=segments,
            divisions=[each[:2] for each in self._select(view, names.DKPRO_DIV)],
            tokens=[each[:2] for each in view.select(self._cas.hierarchy.is_token)],
        )
        return _Task(view, text, zones, old, needs_segment)

    def apply(self, results: Iterable[Segmentation]) -> Outcome:
        """Write one result for each of `texts`."""
        counts = [self._write(*pair) for pair in zip(self._tasks, results, strict=True)]
        if not counts:
            return Outcome("kept" if self._has_text else "no_text")
        return Outcome("annotated", *map(sum, zip(*counts, strict=True)))

    def _write(self, task: _Task, found: Segmentation) -> tuple[int, int]:
        options, view = self._options, task.view
        sentences, tables = fit(
            task.text,
            found,
            task.zones,
            skip=options.skip_segments,
            table_rows=options.tables == "rows",
        )
        if task.needs_segment:
            whole = NewAnnotation(0, len(task.text), {"id": names.WHOLE_TEXT_SEGMENT})
            view.add(names.CTAKES_SEGMENT, [whole])
        stale: list[Annotation] = []
        counts = {}
        for name, old in task.old.items():
            placed = sentences if name != names.NON_SENTENCE else tables * options.non_sentences
            numbered = self._cas.hierarchy.is_a(name, names.CTAKES_SENTENCE)
            new = annotations_for(placed, self.profiles, numbered=numbered)
            stale += _replace(view, name, old, new)
            counts[name] = len(new)
        view.remove(stale)
        written_tables = counts.pop(names.NON_SENTENCE, 0)
        return max(counts.values()), written_tables


def annotations_for(
    placed: Sequence[Placed], profiles: frozenset[str], *, numbered: bool
) -> list[NewAnnotation]:
    """`numbered` is for cTAKES's Sentence. As in cTAKES, text outside all Segments is left out."""
    if numbered or profiles == {"ctakes"}:
        placed = [each for each in placed if each.segment or "ctakes" not in profiles]
    return [
        NewAnnotation(
            begin,
            end,
            {"sentenceNumber": number, "segmentId": segment.id if segment else None}
            if numbered
            else {},
        )
        for number, (begin, end, segment) in enumerate(placed)
    ]


def _replace(
    view: View, type_name: str, old: list[Annotation], new: list[NewAnnotation]
) -> list[Annotation]:
    """Reuse old annotations with the right span, add the others, and return those left over."""
    reusable = {annotation[:2]: annotation for annotation in reversed(old)}
    reused, missing = set(), []
    for wanted in new:
        if annotation := reusable.get(wanted[:2]):
            view.update(annotation, wanted)
            reused.add(id(annotation))
        else:
            missing.append(wanted)
    view.add(type_name, missing)
    return [annotation for annotation in old if id(annotation) not in reused]
