import gzip

import numpy as np
import pytest

from cassis_segmenter import SegmenterError
from cassis_segmenter.corpus.vectors import read_vectors

WORDS = {"não": [0.5, -1.0, 2.0], "10": [1.0, 0.0, 0.25], "no\xa0break": [0.0, 3.0, 1.0]}
BODY = "".join(f"{word} {' '.join(map(str, vector))} \n" for word, vector in WORDS.items())
TEXT = "3 3\n" + BODY


def binary(end):
    entries = (w.encode() + b" " + np.array(v, "<f4").tobytes() + end for w, v in WORDS.items())
    return b"3 3\n" + b"".join(entries)


FORMS = {
    "fastText": TEXT.encode(),
    "no header": BODY.encode(),
    "CRLF and a BOM": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": TEXT.replace("\n", "\r").encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "word2vec": binary(b"\n"),
    "word2vec with no line ends": binary(b""),
    "gzip": gzip.compress(binary(b"\n")),
}
BAD = {
    "ends after 2 of its 3": binary(b"")[:-3],
    "ends after 3 of its 4": ("4 3\n" + BODY).encode(),
    "entry 4 is not a word and its numbers": (TEXT + "secret 1.0\n").encode(),
    "entry 1 is not": b"The patient has a secret.\n",
    "not all numbers": b"word nan 1\n",
    "whole fastText model": (793712314).to_bytes(4, "little") + bytes(99),
    "damaged or cut off": gzip.compress(TEXT.encode())[:-12],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(form, tmp_path):
    (tmp_path / "vectors").write_bytes(FORMS[form])
    assert {word: vector.tolist() for word, vector in read_vectors(tmp_path / "vectors")} == WORDS


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_cause(cause, tmp_path):
    (tmp_path / "vectors").write_bytes(BAD[cause])
    with pytest.raises(SegmenterError, match=cause) as refusal:
        list(read_vectors(tmp_path / "vectors"))
    assert "secret" not in str(refusal.value)
