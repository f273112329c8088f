"""Damaged files give a result that can be read again, or an `InputError` that quotes no note.

CASSIS_SEGMENT_FUZZ=100000 makes it a long run.
"""

import gzip
import io
import os
import random
import re
import zipfile

import pytest
from cas_tools import ROOT
from form_tools import FORMS, annotate, as_json, as_xcas, as_xmi, declared, refusal, zipped

from cassis_segmenter.corpus.notes import Notes
from cassis_segmenter.errors import InputError

ROUNDS = int(os.environ.get("CASSIS_SEGMENT_FUZZ", "300"))
NOTE = "Secret é😀. Secret\r\nSecret."
TYPES = (ROOT / "typesystems/DkproSentence.xml").read_bytes()
SEEDS = {
    **{form.__name__: form(NOTE) for form in FORMS},
    "xml11.xmi": declared(as_xmi(NOTE + "\f"), "1.1").encode(),
    "latin.xcas": declared(as_xcas(NOTE), "1.0", "latin1").encode("latin1", "xmlcharrefreplace"),
    "wide.xmi": declared(as_xmi(NOTE), "1.1", "UTF-16").encode("utf-16"),
    "a.json.gz": gzip.compress(as_json(NOTE), mtime=0),
    "a.zip": zipped({"é.xmi": as_xmi(NOTE), "TypeSystem.xml": TYPES}),
    "tiny.zip": zipped({"é.xcas": b"<CAS/>", "b": b""}, zipfile.ZIP_STORED),
    "a.txt": NOTE.encode(),
}
TABLES = {
    "a.csv": f'Title\nid;text\n1;"{NOTE}"\n2;Secret\n'.encode(),
    "b.csv": f'id,text\n1,"{NOTE}"\n'.encode("utf-16"),
    "a.jsonl": b'{"id": 1, "text": "Secret"}\n' * 2,
    "a.jsonl.gz": gzip.compress(b'{"id": 1, "text": "Secret"}\n', mtime=0),
}
PIECES = [
    *rb"""0 1 10 -1 1.5 1e999 2147483647 null true [] {} [[]] "" "x" \ud83d &#0; &#12; &#xFDD0; &e;
    <a/> <!-- <![CDATA[ <?a?> ../ xmi:id _id sofa begin end members sofaString %TYPE""".split(),
    *(b"", b" ", b"\0", b"\n", b"\xff", b"\xff\xff\xff\xff", b"\xef\xbb\xbf", "²".encode()),
    b"9" * 5000,
]
_WORD = re.compile(rb'"[^"]*"|\[[^][]*\]|\{[^{}]*\}|<[^<>]*>|[\w:%]+=".*?"|\d+|\w+')
_VALUE = re.compile(rb'(?<==")[^"]*|\w+')


def damaged(data, rng):
    for _ in range(rng.choice((1, 1, 2, 4))):
        words = [match.span() for match in rng.choice((_WORD, _VALUE)).finditer(data)] or [(0, 0)]
        at = rng.randrange(len(data) + 1)
        begin, end = rng.choice([*rng.choices(words, k=4), (at, at), (at, at + 1), (at, len(data))])
        same_size = rng.randbytes(min(end - begin, 4))
        new = rng.choice([*rng.choices(PIECES, k=2), data[slice(*rng.choice(words))], same_size])
        data = data[:begin] + new + data[end:]
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_documents(name):
    rng, messages = random.Random(name), []
    for _ in range(ROUNDS):
        try:
            result = annotate(data := damaged(SEEDS[name], rng), name)
        except InputError as error:
            messages.append(str(error))
        else:
            assert annotate(result, name) == result, data
    assert 0 < len(messages) < ROUNDS
    assert not [message for message in messages if "Secret é" in message]


@pytest.mark.parametrize("name", TABLES)
def test_exports(name):
    rng, found = random.Random(name), []
    for _ in range(ROUNDS):
        try:
            found += Notes(io.BufferedReader(io.BytesIO(damaged(TABLES[name], rng))), name)
        except InputError as error:
            found.append(error)
    assert {type(each) for each in found} == {tuple, InputError}
    assert not [each for each in found if isinstance(each, InputError) and "Secret" in str(each)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<?xml version="1.0" encoding="punycode"?><CAS/>', "unknown encoding"),
        (b'<?xml version="1.1"?><CAS>' + b"<!--" * 50_000, "not well-formed"),
        (as_json("").replace(b'""', b"[]"), "must be a string"),
        (b'{"%TYPES": ' + b"[" * 100_000, "nested deeper"),
        (b'{"%TYPES": ' + b"[" * 64 + b"]" * 64 + b"}", "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_findings(data, cause):
    assert cause in refusal(data)


def test_a_first_line_with_a_nul_does_not_make_the_rest_utf_16():
    stream = io.BufferedReader(io.BytesIO(b'\0\n{"id": 1, "text": "No pain."}'))
    assert list(Notes(stream, "a.jsonl"))[1:] == [(1, "No pain.")]
