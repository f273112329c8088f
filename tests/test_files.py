import pytest

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import decode

TEXT = "“Café” at 38°,\r\n5 µg\rdaily\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_the_encoding_is_found_and_line_ends_stay(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


def test_the_bytes_that_windows_1252_leaves_out_keep_their_place():
    assert decode(b"a\x81\x9d\x80") == "a\x81\x9d€"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode() + b"\xe2\x80",
        TEXT.encode("utf-16")[:-1],
        b"\xef\xbb\xbfCaf\xe9",
        "Жалоб нет, кашель прошёл. COVID".encode("cp1251"),
    ],
)
def test_damaged_unicode_and_other_scripts_are_not_taken_for_windows_1252(data):
    with pytest.raises(InputError, match="save the file as UTF-8"):
        decode(data)
