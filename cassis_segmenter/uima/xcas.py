"""XCAS, the form that came before XMI. The root may have any name, as Vinci's KEYS has."""

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import xml
from cassis_segmenter.uima.elements import ElementStructures
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.structures import SOFA, StructureView, Value

_DOCUMENT = "uima.tcas.Document"  # held the text before there were sofas


class XcasFile(ElementStructures):
    """`XcasFile(xml.Document(element), hierarchy)` edits the children of `element` in place."""

    id_label = "_id"
    sofa_link = "_ref_sofa"

    def __init__(self, document: xml.Document, hierarchy: Hierarchy) -> None:
        super().__init__(document, hierarchy, "_id", str)
        sofas = self.by_type.get(SOFA) or self.by_type.get(_DOCUMENT) or []
        self.views = [_XcasView(self, sofa) for sofa in sofas]

    def get(self, structure: xml.Element, feature: str) -> str | None:
        """The element's own text is the feature that `_content` names."""
        is_text = feature == "text" and structure.tag == _DOCUMENT
        is_content = is_text or structure.get("_content") == feature
        value = (is_content and "".join(structure.itertext())) or structure.get(feature)
        return value and self.document.reveal(value)

    def put(self, structure: xml.Element, feature: str, value: Value | None) -> None:
        if structure.get("_content") == feature:
            structure.text = None
        super().put(structure, feature, value)

    def references(
        self, type_name: str, structures: list[xml.Element], among: set[str]
    ) -> set[str]:
        values = [v for each in structures for key, v in each.items() if key.startswith("_ref_")]
        if type_name == "uima.cas.FSArray":
            values += [item.text or "" for array in structures for item in array]
        return among.intersection(map(str.strip, values))

    def discard_unused(self, structures: list[xml.Element]) -> None:
        super().discard_unused([each for each in structures if not _indexes(each)])


def _indexes(element: xml.Element) -> list[str]:
    """The `sofaNum` of each view that indexes it."""
    return element.get("_indexed", "").split()


class _XcasView(StructureView[xml.Element]):
    _file: XcasFile

    def __init__(self, file: XcasFile, sofa: xml.Element) -> None:
        if sofa.tag == _DOCUMENT:
            super().__init__(file, sofa, "text")
            self._number, self._link = "1", {"sofa": "1"}
            file.reserve({"1"})  # UIMA's reader gives this id to the sofa that it makes
            return
        super().__init__(file, sofa)
        self._number = sofa.get("sofaNum", "").strip()
        self._link = {"_ref_sofa": sofa.get("_id", "")}
        if not (self._number.isdecimal() and sofa.get("_id")):
            raise InputError("a Sofa lacks its _id or its sofaNum")

    def _indexed(self, structures: list[xml.Element]) -> list[xml.Element]:
        return [each for each in structures if self._number in _indexes(each)]

    def _create(self, type_name: str, features: dict[int, dict[str, Value]]) -> list[xml.Element]:
        return [
            self._file.append(
                type_name, {"_indexed": self._number, "_id": number, **self._link, **values}
            )
            for number, values in features.items()
        ]

    def _unindex(self, structures: list[xml.Element]) -> None:
        for element in structures:
            others = [number for number in _indexes(element) if number != self._number]
            self._file.put(element, "_indexed", " ".join(others) or None)
