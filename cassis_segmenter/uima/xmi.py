"""XMI, of UIMA 1, 2 and 3."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import names, xml
from cassis_segmenter.uima.elements import ElementStructures
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.structures import SOFA, ListedView, Value

VIEW = "uima.cas.View"
_NO_PACKAGE = "uima.noNamespace"


def _package(namespace: str) -> str:
    return namespace.removeprefix("http:///").removesuffix(".ecore").replace("/", ".")


@lru_cache(maxsize=4096)
def _type_name(tag: str) -> str:
    namespace, _, name = tag.lstrip("{").rpartition("}")
    package = _package(namespace)
    return name if package in ("", _NO_PACKAGE) else f"{package}.{name}"


def tag_for(root: xml.Element, type_name: str) -> str:
    """The tag of a type, whose namespace is then declared on the root as UIMA does."""
    package, _, name = type_name.rpartition(".")
    namespace = f"http:///{(package or _NO_PACKAGE).replace('.', '/')}.ecore"
    declared = root.nsmap
    if namespace not in declared.values():
        stem = prefix = (package or _NO_PACKAGE).rpartition(".")[2]
        number = 1
        while prefix in declared or prefix.lower().startswith("xml"):
            number += 1
            prefix = f"{'ns' if stem.lower().startswith('xml') else stem}{number}"
        kept = [prefix, *(known for known in declared if known)]
        etree.cleanup_namespaces(root, {prefix: namespace}, keep_ns_prefixes=kept)
    return f"{{{namespace}}}{name}"


class XmiFile(ElementStructures):
    id_label = "xmi:id"
    sofa_link = "sofa"

    def __init__(self, document: xml.Document, hierarchy: Hierarchy) -> None:
        id_attribute = f"{{{etree.QName(document.root).namespace}}}id"
        super().__init__(document, hierarchy, id_attribute, _type_name)
        self.indexes: defaultdict[str | None, list[xml.Element]] = defaultdict(list)  # by sofa
        for index in self.by_type.get(VIEW, ()):
            self.indexes[index.get("sofa")].append(index)
        self.views = [_XmiView(self, sofa) for sofa in self.by_type.get(SOFA, ())]

    def declared(self) -> Iterable[str]:
        return map(_package, self.root.nsmap.values())

    def get(self, structure: xml.Element, feature: str) -> str | None:
        """A feature is an attribute, a child element, or a child that links with `href`."""
        value = structure.get(feature)
        if value is None and len(structure) and (child := structure.find(feature)) is not None:
            link = child.get("href")
            value = "".join(child.itertext()) if link is None else link.removeprefix("#")
        return value and self.document.reveal(value)

    def put(self, structure: xml.Element, feature: str, value: Value | None) -> None:
        for child in structure.findall(feature):
            structure.remove(child)
        super().put(structure, feature, value)

    def references(
        self, type_name: str, structures: list[xml.Element], among: set[str]
    ) -> set[str]:
        may_refer = partial(self.hierarchy.may_refer, type_name)
        features = {name for each in structures for name in each.keys()}  # noqa: SIM118
        values = [
            each.get(name, "")
            for name in filter(may_refer, features - {self.id_attribute})
            for each in structures
        ]
        values += [
            child.get("href") or child.text or ""
            for each in filter(len, structures)
            for child in each.iterchildren("*")
            if may_refer(str(child.tag))
        ]
        return among.intersection(" ".join(values).replace("#", " ").split())


class _XmiView(ListedView[xml.Element]):
    _file: XmiFile

    def __init__(self, file: XmiFile, sofa: xml.Element) -> None:
        self._sofa_id = file.id_of(sofa) or ""
        if not self._sofa_id:
            raise InputError("a Sofa has no xmi:id")
        # UIMA 1 wrote the initial view's index with no sofa.
        is_initial = (file.get(sofa, "sofaID") or names.INITIAL_VIEWS[0]) in names.INITIAL_VIEWS
        owners = (self._sofa_id, None) if is_initial else (self._sofa_id,)
        self._indexes = [index for owner in owners for index in file.indexes.get(owner, ())]
        members = " ".join(index.get("members", "") for index in self._indexes)
        super().__init__(file, sofa, members.split())

    def _create_listed(
        self, type_name: str, features: dict[int, dict[str, Value]]
    ) -> list[xml.Element]:
        """Structures go before the views, as UIMA's reader needs them to."""
        file = self._file
        if not self._indexes:
            self._indexes.append(file.append(tag_for(file.root, VIEW), {"sofa": self._sofa_id}))
            file.by_type[VIEW] += self._indexes
        tag, first_view, made = tag_for(file.root, type_name), file.by_type[VIEW][0], []
        for number, values in features.items():
            made.append(
                file.append(tag, {file.id_attribute: number, "sofa": self._sofa_id, **values})
            )
            first_view.addprevious(made[-1])
        members = self._indexes[0].get("members", "").split()
        self._indexes[0].set("members", " ".join([*members, *map(str, features)]))
        return made

    def _drop(self, ids: set[str | None]) -> None:
        for index in self._indexes:
            members = index.get("members", "").split()
            if not ids.isdisjoint(members):
                index.set("members", " ".join(member for member in members if member not in ids))
