"""Type system descriptors: ours, and merging them with a user's.

Merging edits the XML, so that it keeps what dkpro-cassis drops: imports and allowed values.
"""

import copy
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from lxml import etree

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import MAX_BYTES, naming
from cassis_segmenter.uima import names, xml
from cassis_segmenter.uima.archives import Allowance, gunzip
from cassis_segmenter.uima.hierarchy import Hierarchy

FILE_NAME = "TypeSystem.xml"

_NAMESPACE = "http://uima.apache.org/resourceSpecifier"
_PACKAGE = Path(__file__).parent.parent
# In a wheel the descriptors lie in the package, in a checkout beside it.
_OWN_FOLDERS = (_PACKAGE / "typesystems", _PACKAGE.parent / "typesystems")


def _field(element: xml.Element, name: str) -> str:
    return (element.findtext("{*}" + name) or "").strip()


def _child(parent: xml.Element, name: str) -> xml.Element:
    found = parent.find("{*}" + name)
    return etree.SubElement(parent, f"{{{_NAMESPACE}}}{name}") if found is None else found


def _features(description: xml.Element) -> Iterator[xml.Element]:
    return description.iterfind("{*}features/{*}featureDescription")


class Descriptor:
    """A type system description that grows by merging."""

    def __init__(self) -> None:
        self._types: dict[str, xml.Element] = {}
        self._imports: list[dict[str, str]] = []
        self._read: set[Path] = set()

    def merge_file(self, path: Path) -> "Descriptor":
        """Imports of local files are merged in; imports by name are kept as imports."""
        if path.resolve() in self._read:
            return self
        self._read.add(path.resolve())
        with naming(str(path)):
            imports = self._merge_types(gunzip(path.read_bytes(), Allowance(MAX_BYTES)))
        for imported in imports:
            local = path.parent / imported.get("location", "")
            if local.is_file():
                self.merge_file(local)
            else:
                self._keep_import(imported)
        return self

    def merge(self, data: bytes) -> "Descriptor":
        """A descriptor that is no file. Its imports are kept as imports, and never read."""
        for imported in self._merge_types(data):
            self._keep_import(imported)
        return self

    def _merge_types(self, data: bytes) -> list[xml.Element]:
        """Returns the imports."""
        root = xml.parse(data)
        if etree.QName(root).localname != "typeSystemDescription":
            raise InputError("not a UIMA type system description")
        for description in root.iterfind("{*}types/{*}typeDescription"):
            self._merge_type(description)
        return root.findall("{*}imports/{*}import")

    def _keep_import(self, imported: xml.Element) -> None:
        if dict(imported.attrib) not in self._imports:
            self._imports.append(dict(imported.attrib))

    def declare(self, type_names: Iterable[str]) -> "Descriptor":
        """Add these types as we write them. An unknown name becomes a plain annotation."""
        own = Descriptor()
        for path in sorted(next(filter(Path.is_dir, _OWN_FOLDERS)).glob("*.xml")):
            own.merge_file(path)
        for name in sorted(type_names):
            if name in own._types:
                description = own._types[name]
                if name in self._types:  # the user may have moved it down the hierarchy
                    supertype = _field(self._types[name], "supertypeName")
                    _child(description, "supertypeName").text = supertype
                self._merge_type(description)
            elif name not in self._types:
                plain = own._types[names.NON_SENTENCE]
                self._types[name] = description = copy.deepcopy(plain)
                _child(description, "name").text = name
                _child(description, "description").text = "A sentence."
        return self

    def _merge_type(self, description: xml.Element) -> None:
        name = _field(description, "name")
        known = self._types.get(name)
        if known is None:
            self._types[name] = copy.deepcopy(description)
            return
        ours, theirs = _field(known, "supertypeName"), _field(description, "supertypeName")
        general = ("uima.cas.TOP", "uima.tcas.Annotation")
        if ours != theirs:  # as in UIMA, the more specific one wins
            hierarchy = self.hierarchy()
            if hierarchy.is_a(theirs, ours) or (ours in general and theirs != general[0]):
                _child(known, "supertypeName").text = theirs
            elif not (hierarchy.is_a(ours, theirs) or theirs in general):
                raise InputError(f"{name} extends both {ours} and {theirs}")
        ranges = {_field(f, "name"): _field(f, "rangeTypeName") for f in _features(known)}
        for feature in _features(description):
            feature_name, range_name = _field(feature, "name"), _field(feature, "rangeTypeName")
            if feature_name not in ranges:
                _child(known, "features").append(copy.deepcopy(feature))
            elif ranges[feature_name] != range_name:
                raise InputError(
                    f"{name}:{feature_name} is both {ranges[feature_name]} and {range_name}"
                )

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(
            {name: _field(each, "supertypeName") for name, each in self._types.items()},
            {
                (name, _field(feature, "name")): _field(feature, "rangeTypeName")
                for name, each in self._types.items()
                for feature in _features(each)
            },
        )

    def to_bytes(self) -> bytes:
        root = etree.Element(f"{{{_NAMESPACE}}}typeSystemDescription", nsmap={None: _NAMESPACE})
        for attributes in self._imports:
            etree.SubElement(_child(root, "imports"), f"{{{_NAMESPACE}}}import", attributes)
        _child(root, "types").extend(map(copy.deepcopy, self._types.values()))
        etree.indent(root)
        return xml.serialize(root)


def written_types(
    profiles: Collection[str], sentence_type: str | None, non_sentences: bool
) -> set[str]:
    """Every type that the annotator may write with these settings."""
    return (
        set(sentence_types(profiles, sentence_type))
        | ({names.CTAKES_SEGMENT} if "ctakes" in profiles else set())
        | ({names.NON_SENTENCE} if non_sentences else set())
    )


def sentence_types(profiles: Collection[str], custom: str | None) -> list[str]:
    stock = {"ctakes": names.CTAKES_SENTENCE, "dkpro": names.DKPRO_SENTENCE}
    return [custom] if custom else [stock[profile] for profile in sorted(profiles)]
