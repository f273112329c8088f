"""UIMA's JSON CAS, as INCEpTION and dkpro-cassis write it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import HEAD, MAX_DEPTH, mark_and_encoding
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.structures import SOFA, ListedView, Structures, Value
from cassis_segmenter.uima.typesystem import Descriptor

STRUCTURES = "%FEATURE_STRUCTURES"

Object = dict[str, Any]
_T = TypeVar("_T")


def _object(pairs: list[tuple[str, Any]]) -> Object:
    made = dict(pairs)
    if len(made) < len(pairs):
        raise InputError("a JSON object has the same key or id twice")
    return made


def parse(data: bytes) -> object:
    mark, encoding = mark_and_encoding(data)
    try:
        parsed = json.loads(data[len(mark) :].decode(encoding), object_pairs_hook=_object)
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not valid {encoding}") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"not JSON, or cut short, at line {error.lineno}, column {error.colno}"
        ) from None
    except ValueError:
        raise InputError("a number in it has too many digits") from None
    except RecursionError:
        pass
    else:
        if not _is_too_deep(parsed):
            return parsed
    raise InputError(f"it is nested deeper than the limit of {MAX_DEPTH}")


def _is_too_deep(parsed: object) -> bool:
    level: list[Any] = [[parsed]]
    for _ in range(MAX_DEPTH + 1):
        values = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for group in values for each in group if isinstance(each, dict | list)]
    return bool(level)


def _must_be(kind: type[_T], value: object, what: str) -> _T:
    if not isinstance(value, kind):
        wanted = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
        raise InputError(f"it is not a valid JSON CAS: {what} must be {wanted[kind]}")
    return value


@lru_cache(maxsize=16)
def _description(type_name: str) -> Hierarchy:
    return Descriptor().declare([type_name]).hierarchy()


class JsonFile(Structures[Object]):
    """The structures are a list of objects with an id, or an object with the ids as its keys."""

    id_label = "%ID"
    sofa_link = "@sofa"

    def __init__(self, data: bytes, top: Object, hierarchy: Hierarchy) -> None:
        self._data, self.top = data, top
        header = _must_be(dict, top.get("%HEADER", {}), "%HEADER")
        if header.get("offset-encoding", "UTF-16") != "UTF-16":
            raise InputError("its offsets are not UTF-16; write it with UIMA's default offsets")
        self._types: Object = _must_be(dict, top.get("%TYPES", {}), "%TYPES")
        supertypes = {
            name: _must_be(str, _must_be(dict, each, "a type").get("%SUPER_TYPE"), "%SUPER_TYPE")
            for name, each in self._types.items()
        }
        self._keys: dict[int, str] = {}  # each structure's id in the CAS, by its id in Python
        hierarchy = replace(hierarchy, supertypes={**hierarchy.supertypes, **supertypes})
        super().__init__(self._typed(), hierarchy)
        self.indexes: Object = _must_be(dict, top.setdefault("%VIEWS", {}), "%VIEWS")
        for index in self.indexes.values():
            _must_be(list, _must_be(dict, index, "a view").get("%MEMBERS", []), "%MEMBERS")
        self.views = [_JsonView(self, sofa) for sofa in self.by_type.get(SOFA, ())]

    def _typed(self) -> Iterator[tuple[str, Object]]:
        stored = self.top[STRUCTURES]
        keyed = isinstance(stored, dict)
        for key, each in stored.items() if keyed else enumerate(_must_be(list, stored, STRUCTURES)):
            structure = _must_be(dict, each, "a feature structure")
            self._keys[id(each)] = str(key if keyed else _must_be(int, each.get("%ID"), "%ID"))
            yield _must_be(str, structure.get("%TYPE"), "%TYPE"), structure

    def declared(self) -> Iterable[str]:
        return self._types

    def id_of(self, structure: Object) -> str:
        return self._keys[id(structure)]

    def get(self, structure: Object, feature: str) -> str | None:
        value = structure.get(feature)
        return None if value is None else str(value)

    def put(self, structure: Object, feature: str, value: Value | None) -> None:
        if value is None:
            structure.pop(feature, None)
        else:
            if structure["%TYPE"] in self._types:
                self._declare(structure["%TYPE"], [feature])
            structure[feature] = value

    def append(self, type_name: str, number: int, features: Object) -> Object:
        stored, structure = self.top[STRUCTURES], {"%TYPE": type_name, **features}
        if isinstance(stored, dict):
            stored[str(number)] = structure
        else:
            stored.append(structure := {"%ID": number, **structure})
        self._keys[id(structure)] = str(number)
        self._declare(type_name, features)
        return structure

    def _declare(self, type_name: str, features: Iterable[str]) -> None:
        """Add what the file's own type system lacks, if it has one."""
        own = _description(type_name)
        if type_name not in self._types:
            supertype = self.hierarchy.supertypes.get(type_name, own.supertypes[type_name])
            self._types[type_name] = {"%NAME": type_name, "%SUPER_TYPE": supertype}
            if not supertype.startswith("uima."):
                self._declare(supertype, ())
            features = [feature for _, feature in own.ranges]
        for feature in features:
            if range_name := own.ranges.get((type_name, feature)):
                self._types[type_name].setdefault(feature, {"%NAME": feature, "%RANGE": range_name})

    def references(self, type_name: str, structures: list[Object], among: set[str]) -> set[str]:
        values = [v for each in structures for key, v in each.items() if key.startswith("@")]
        lists = []
        if type_name == "uima.cas.FSArray" or type_name.endswith("[]"):
            lists = [array.get("%ELEMENTS") for array in structures]
        elif type_name == SOFA:
            lists = [index.get("%MEMBERS") for index in self.indexes.values()]
        values += [item for each in lists if isinstance(each, list) for item in each]
        return among.intersection(map(str, values))

    def ending_after(self, offset: int) -> Iterator[tuple[str, Object]]:
        for name, group in self.by_type.items():
            ends = ((each.get("end"), each) for each in group)
            yield from ((name, each) for end, each in ends if isinstance(end, int) and end > offset)

    def delete(self, structures: list[Object]) -> None:
        stored, gone = self.top[STRUCTURES], set(map(id, structures))
        if isinstance(stored, dict):
            self.top[STRUCTURES] = {key: s for key, s in stored.items() if id(s) not in gone}
        else:
            self.top[STRUCTURES] = [each for each in stored if id(each) not in gone]

    def to_bytes(self) -> bytes:
        if not self.changed:
            return self._data
        mark, encoding = mark_and_encoding(self._data)
        indented = b"\n" in self._data[:HEAD].rstrip(b"\0\r\n")
        text = json.dumps(self.top, ensure_ascii=False, indent=2 if indented else None)
        return mark + (text + "\n").encode(encoding, "backslashreplace")  # a lone surrogate


class _JsonView(ListedView[Object]):
    _file: JsonFile

    def __init__(self, file: JsonFile, sofa: Object) -> None:
        name = _must_be(str, sofa.get("sofaID"), "sofaID")
        if sofa.get("sofaString") is not None:
            _must_be(str, sofa["sofaString"], "sofaString")
        self._sofa_id = int(file.id_of(sofa))
        self._index: Object = file.indexes.get(name) or {"%SOFA": self._sofa_id}
        super().__init__(file, sofa, map(str, self._index.get("%MEMBERS", ())))

    def _create_listed(self, type_name: str, features: dict[int, dict[str, Value]]) -> list[Object]:
        self._file.indexes[self.name] = self._index
        self._index.setdefault("%MEMBERS", []).extend(features)
        return [
            self._file.append(type_name, number, {"@sofa": self._sofa_id, **values})
            for number, values in features.items()
        ]

    def _drop(self, ids: set[str | None]) -> None:
        self._index["%MEMBERS"] = [each for each in self._index["%MEMBERS"] if str(each) not in ids]
