"""XMI, edited in place, so that all that we do not understand stays as it is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import names, xml
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import Annotation, NewAnnotation
from cassis_segmenter.uima.offsets import Utf16

_CAS = "{http:///uima/cas.ecore}"
_NO_PACKAGE = "uima.noNamespace"


def _package(namespace: str) -> str:
    return namespace.removeprefix("http:///").removesuffix(".ecore").replace("/", ".")


@lru_cache(maxsize=4096)
def _type_name(tag: str) -> str:
    namespace, _, name = tag.lstrip("{").rpartition("}")
    package = _package(namespace)
    return name if package in ("", _NO_PACKAGE) else f"{package}.{name}"


def _feature(element: xml.Element, name: str) -> str | None:
    """A feature is an attribute, a child element, or a child that links with `href`."""
    value = element.get(name)
    if value is None and (child := element.find(name)) is not None:
        link = child.get("href")
        return "".join(child.itertext()) if link is None else link.removeprefix("#")
    return value


class XmiFile:
    def __init__(self, data: bytes, root: xml.Element, hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self.root = root
        self.changed = False
        self.id_name = f"{{{etree.QName(root).namespace}}}id"
        self._data = data
        self.by_tag: defaultdict[str, list[xml.Element]] = defaultdict(list)
        ids = []
        for element in root.iterchildren("*"):
            self.by_tag[str(element.tag)].append(element)
            ids.append(element.get(self.id_name))
        try:
            numbers = [int(value) for value in ids if value is not None]
        except ValueError:
            raise InputError("an xmi:id is not a number") from None
        if len(set(numbers)) < len(numbers):
            raise InputError("two structures have the same xmi:id")
        self._last_id = max(numbers, default=0)
        self.views = [_XmiView(self, sofa) for sofa in self.by_tag.get(_CAS + "Sofa", ())]

    def type_evidence(self) -> Iterator[Iterable[str]]:
        yield map(_type_name, self.by_tag)
        yield map(_package, self.root.nsmap.values())
        yield self.hierarchy.supertypes

    def to_bytes(self) -> bytes:
        return xml.serialize(self.root) if self.changed else self._data

    def new_id(self) -> str:
        self._last_id += 1
        if self._last_id >= 2**31:
            raise InputError("its xmi:ids leave no room for new ones that Java can read")
        return str(self._last_id)

    def tag_for(self, type_name: str) -> str:
        """The tag of a type, whose namespace is then declared on the root as UIMA does."""
        package, _, name = type_name.rpartition(".")
        namespace = f"http:///{(package or _NO_PACKAGE).replace('.', '/')}.ecore"
        declared = self.root.nsmap
        if namespace not in declared.values():
            stem = prefix = (package or _NO_PACKAGE).rpartition(".")[2]
            number = 1
            while prefix in declared or prefix.lower().startswith("xml"):
                number += 1
                prefix = f"{'ns' if stem.lower().startswith('xml') else stem}{number}"
            kept = [prefix, *(known for known in declared if known)]
            etree.cleanup_namespaces(self.root, {prefix: namespace}, keep_ns_prefixes=kept)
        return f"{{{namespace}}}{name}"

    def insert(self, tag: str, attributes: dict[str, str]) -> xml.Element:
        """Structures go before the views, as UIMA's reader needs them to."""
        element = etree.SubElement(self.root, tag, attributes)
        views = self.by_tag.get(_CAS + "View")
        if views and tag != _CAS + "View":
            views[0].addprevious(element)
        element.tail = self.root.text
        self.by_tag[tag].append(element)
        self.changed = True
        return element

    def discard_unused(self, elements: list[xml.Element]) -> None:
        """Delete those of `elements` that nothing else refers to or indexes."""
        doomed = {str(element.get(self.id_name)): element for element in elements}
        leaving = set(elements)
        staying = [each for group in self.by_tag.values() for each in group if each not in leaving]
        while staying and doomed:
            staying = [doomed.pop(ref) for ref in self._references(staying) & doomed.keys()]
        gone = set(doomed.values())
        for tag in {str(element.tag) for element in gone}:
            self.by_tag[tag] = [element for element in self.by_tag[tag] if element not in gone]
        for element in gone:
            self.root.remove(element)

    def _references(self, elements: list[xml.Element]) -> set[str]:
        values: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for element in elements:
            tag = str(element.tag)
            for feature, value in element.items():
                values[tag, feature].append(value)
            for child in element.iterchildren("*"):
                values[tag, str(child.tag)].append(child.get("href") or child.text or "")
        found: set[str] = set()
        for (tag, feature), group in values.items():
            if feature != self.id_name and self.hierarchy.may_refer(_type_name(tag), feature):
                found.update(" ".join(group).replace("#", " ").split())
        return found


class _XmiView:
    def __init__(self, file: XmiFile, sofa: xml.Element) -> None:
        self._file = file
        self._sofa_id = sofa.get(file.id_name, "")
        self.name = _feature(sofa, "sofaID") or names.INITIAL_VIEWS[0]
        self.text = _feature(sofa, "sofaString")
        self.is_remote = self.text is None and _feature(sofa, "sofaURI") is not None
        self._offsets = Utf16(self.text or "")
        # UIMA 1 wrote the initial view's index with no sofa.
        owners = (self._sofa_id, None) if self.name in names.INITIAL_VIEWS else (self._sofa_id,)
        views = file.by_tag.get(_CAS + "View", ())
        self._indexes = [view for owner in owners for view in views if view.get("sofa") == owner]

    def select(self, wanted: Callable[[str], bool]) -> list[Annotation]:
        file = self._file
        tags = [tag for tag in file.by_tag if wanted(_type_name(tag))]
        if not tags:
            return []
        members = {member for index in self._indexes for member in index.get("members", "").split()}
        return [
            Annotation(*self._range(element), element)
            for tag in tags
            for element in file.by_tag[tag]
            if element.get(file.id_name) in members
        ]

    def _range(self, element: xml.Element) -> tuple[int, int]:
        try:
            begin, end = int(_feature(element, "begin") or 0), int(_feature(element, "end") or 0)
        except ValueError:
            begin = end = -1
        if not 0 <= begin <= end <= self._offsets.length:
            kind, number = etree.QName(element).localname, element.get(self._file.id_name)
            raise InputError(
                f"the {kind} with xmi:id {number} has offsets that are no range in the text's "
                f"{self._offsets.length} UTF-16 units"
            )
        return self._offsets.to_points(begin, end)

    def get(self, annotation: Annotation, feature: str) -> str | None:
        return _feature(annotation.handle, feature)

    def _values(self, new: NewAnnotation) -> dict[str, str | None]:
        edges = {"begin": self._offsets.to_units(new.begin), "end": self._offsets.to_units(new.end)}
        values = {**edges, **new.features}
        return {name: None if value is None else str(value) for name, value in values.items()}

    def update(self, annotation: Annotation, new: NewAnnotation) -> None:
        element: xml.Element = annotation.handle
        for name, value in self._values(new).items():
            if _feature(element, name) != value:
                for child in element.findall(name):
                    element.remove(child)
                if value is None:
                    element.attrib.pop(name, "")
                else:
                    element.set(name, value)
                self._file.changed = True

    def add(self, type_name: str, annotations: Sequence[NewAnnotation]) -> None:
        if not annotations:
            return
        file = self._file
        if not self._indexes:
            self._indexes.append(file.insert(_CAS + "View", {"sofa": self._sofa_id}))
        tag, members = file.tag_for(type_name), self._indexes[0].get("members", "").split()
        for new in annotations:
            members.append(file.new_id())
            values = {name: value for name, value in self._values(new).items() if value is not None}
            file.insert(tag, {file.id_name: members[-1], "sofa": self._sofa_id, **values})
        self._indexes[0].set("members", " ".join(members))

    def remove(self, annotations: Sequence[Annotation]) -> None:
        if not annotations:
            return
        ids = {annotation.handle.get(self._file.id_name) for annotation in annotations}
        for index in self._indexes:
            members = index.get("members", "").split()
            if not ids.isdisjoint(members):
                index.set("members", " ".join(member for member in members if member not in ids))
        self._file.changed = True
        self._file.discard_unused([annotation.handle for annotation in annotations])
