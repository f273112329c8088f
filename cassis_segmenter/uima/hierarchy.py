"""What is known about types: from a type system if there is one, and from cTAKES and DKPro."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from cassis_segmenter.uima import names

_PLAIN_RANGES = frozenset(
    f"uima.cas.{name}"
    for name in ("Boolean", "Byte", "Short", "Integer", "Long", "Float", "Double", "String")
)


@dataclass(frozen=True)
class Hierarchy:
    supertypes: Mapping[str, str] = field(default_factory=dict)
    ranges: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by type and feature

    def _lineage(self, name: str | None) -> Iterator[str]:
        seen = set()
        while name and name not in seen:
            yield name
            seen.add(name)
            name = self.supertypes.get(name) or names.SUPERTYPES.get(name)

    def is_a(self, name: str, ancestor: str) -> bool:
        return ancestor in self._lineage(name)

    def is_token(self, name: str) -> bool:
        """Whether the type or one above it is named like a token, as cTAKES's and DKPro's are."""
        return any(each.endswith(("Token", "TokenAnnotation")) for each in self._lineage(name))

    def may_refer(self, name: str, feature: str) -> bool:
        """Whether a number in this feature may be the id of a structure. In doubt, it may."""
        if feature in ("begin", "end", "sofa") or name == "uima.cas.Sofa":
            return False
        for owner in self._lineage(name):
            if (found := self.ranges.get((owner, feature))) is not None:
                return _PLAIN_RANGES.isdisjoint(self._lineage(found))
        stock = name.startswith((names.CTAKES_PREFIX, *names.DKPRO_PREFIXES))
        return not (stock and feature in names.STOCK_PLAIN_FEATURES)
