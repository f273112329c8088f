"""What XMI and XCAS share: each feature structure is a child of the root element."""

from collections.abc import Callable, Iterator, Mapping

from lxml import etree

from cassis_segmenter.uima import xml
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.structures import Structures, Value


class ElementStructures(Structures[xml.Element]):
    def __init__(
        self,
        document: xml.Document,
        hierarchy: Hierarchy,
        id_attribute: str,
        type_name: Callable[[str], str],
    ) -> None:
        self.document, self.root, self.id_attribute = document, document.root, id_attribute
        self._type_name = type_name
        blank = self.root.text or ""
        self._indent = blank if blank.isspace() and len(blank) < 20 else None
        children = self.root.iterchildren("*")
        super().__init__(((type_name(str(each.tag)), each) for each in children), hierarchy)

    def id_of(self, structure: xml.Element) -> str | None:
        return structure.get(self.id_attribute)

    def put(self, structure: xml.Element, feature: str, value: Value | None) -> None:
        if value is None:
            structure.attrib.pop(feature, "")
        else:
            structure.set(feature, self.document.hide(str(value)))

    def append(self, tag: str, attributes: Mapping[str, Value]) -> xml.Element:
        hide = self.document.hide
        element = etree.SubElement(self.root, tag, {k: hide(str(v)) for k, v in attributes.items()})
        element.tail = self._indent
        return element

    def ending_after(self, offset: int) -> Iterator[tuple[str, xml.Element]]:
        for element in self.root.xpath("*[@end > $offset]", offset=offset):
            yield self._type_name(element.tag), element

    def delete(self, structures: list[xml.Element]) -> None:
        for element in structures:
            self.root.remove(element)

    def to_bytes(self) -> bytes:
        unchanged = self.document.source and not self.changed
        return self.document.source if unchanged else self.document.to_bytes()
