"""Keeping the notes most worth correcting, in memory that does not grow with their number."""

import heapq
import re
from typing import NamedTuple

from cassis_segmenter.review.findings import Finding

_EXTRA_SPANS = 10  # so that one doubt in a note of one line does not win
_REACH = 40  # characters in which to look for the words round a place
_NUMBER = re.compile(r"\d+")


class _Candidate(NamedTuple):
    finding: Finding
    weights: dict[str, float]  # by the words round each doubtful place


def _candidate(finding: Finding) -> _Candidate:
    text, found = finding.note.text, finding.found
    size = len(found.sentences) + len(found.non_sentences) + _EXTRA_SPANS
    weights: dict[str, float] = {}
    for begin, _, chance in finding.doubts:
        before = text[max(0, begin - _REACH) : begin].split()[-1:]
        after = text[begin : begin + _REACH].split()[:1]
        words = _NUMBER.sub("0", " ".join(before + after).casefold())
        weights[words] = max(weights.get(words, 0.0), (1 - chance) / size)
    return _Candidate(finding, weights)


class Shortlist:
    """Each next note is the one with the most doubt per span that no note before it shows.

    Places between the same two words are the same doubt, so a template's copies sink.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._candidates: list[_Candidate] = []

    def add(self, finding: Finding) -> None:
        self._candidates.append(_candidate(finding))
        if len(self._candidates) >= 4 * self._size:
            self._candidates = self._choose()

    def best(self) -> list[Finding]:
        return [candidate.finding for candidate in self._choose()]

    def _choose(self) -> list[_Candidate]:
        # What a note adds can only fall, so it is worked out again only when it comes to the top.
        totals = (sum(candidate.weights.values()) for candidate in self._candidates)
        heap = [(-total, -total, index) for index, total in enumerate(totals)]
        heapq.heapify(heap)
        shown: set[str] = set()
        chosen: list[_Candidate] = []
        while heap and len(chosen) < self._size:
            _, total, index = heapq.heappop(heap)
            weights = self._candidates[index].weights
            entry = -sum(weights[words] for words in weights if words not in shown), total, index
            if heap and entry > heap[0]:
                heapq.heappush(heap, entry)
            else:
                chosen.append(self._candidates[index])
                shown.update(weights)
        return chosen
