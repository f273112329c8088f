import csv
import gzip
import io
import json

import pytest
from form_tools import as_xmi, zipped
from hypothesis import given
from hypothesis import strategies as st

from cassis_segmenter.corpus import streams
from cassis_segmenter.corpus.notes import Notes
from cassis_segmenter.errors import InputError

TEXTS = [' Café; "no",\tpain|\r\n\r\nRest.\n', "Fine."]
NOTES = [("a", TEXTS[0]), ("b", TEXTS[1])]


def read(data, name="n.csv", **settings):
    data = data.encode() if isinstance(data, str) else data
    notes = Notes(io.BufferedReader(io.BytesIO(data)), name, **settings)
    return [str(each) if isinstance(each, InputError) else each for each in notes]


def table(header=("id", "text"), rows=NOTES, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


@pytest.mark.parametrize("separator", ",;\t|^")
@pytest.mark.parametrize("before", ["", "Notes, Ward 3\nFormat: text\n\n,,\n", "sep=;\n"])
def test_any_separator_under_any_title(separator, before):
    assert read(f"{before}{table(delimiter=separator)}\n{separator}\n\x1a") == NOTES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_any_encoding_in_any_layout(encoding, pack):
    lines = "".join(json.dumps({"id": k, "text": v}, ensure_ascii=False) + "\r\n" for k, v in NOTES)
    assert read(pack(table().encode(encoding)), "N.CSV.gz") == NOTES
    assert read(pack(lines.encode(encoding)), "n.jsonl") == NOTES
    assert read(pack(TEXTS[0].encode(encoding)), "x/n.txt") == [("n.txt", TEXTS[0])]


@given(st.lists(st.text('aé😀 ,;"\r\n\t\f\x85\ufeff'), max_size=4), st.sampled_from(",;\t"))
def test_a_text_comes_out_as_it_went_in(texts, separator):
    notes = [(str(number), text) for number, text in enumerate(texts)]
    assert read(table(rows=notes, delimiter=separator)) == notes


def test_columns_are_chosen_by_name_and_rows_counted_without_an_id():
    data = table(("Row ID", " Report Text"))
    assert read(data, "-", text_column="report_text", id_column="ROW_ID") == NOTES
    assert read(data, text_column="Report Text") == [(1, TEXTS[0]), (2, TEXTS[1])]
    assert read('{"Body": "A.", "k": 7}', "-", text_column="body", id_column="k") == [(7, "A.")]
    assert read('{"NOTE_TEXT": null}', "n.jsonl") == [(1, "")]


def test_one_column_padding_and_joined_exports():
    assert read('text\nNo pain, no fever.\n"A\nB"\n') == [(1, "No pain, no fever."), (2, "A\nB")]
    assert read('id, text\na, "B, c."\n') == [("a", "B, c.")]
    assert read(table().encode("utf-8-sig") * 2 + table().encode("cp1252")) == NOTES * 3


def test_a_bad_row_is_named_by_its_line_and_the_rest_go_on():
    rows = ["Title", "id,text", "a,Secret, b", 'b,"Secret" c', "Secret", 'd,"A\nB"', 'e,"Secret']
    found = read("\n".join(rows))
    assert found.pop(3) == ("d", "A\nB")
    assert [each.partition(":")[0] for each in found] == [f"n.csv, line {n}" for n in (3, 4, 5, 8)]
    assert "Secret" not in str(found)


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        ("1,Secret", "n.csv", "--text-column"),
        ("text,Text\n", "n.csv", "two text columns"),
        ("", "n.csv", "empty"),
        ('[{"text": "Secret"}]', "n.json", "an object a line"),
        (zipped({"xl/workbook.xml": b""}), "n.xlsx", "save a spreadsheet as CSV"),
        (as_xmi(), "n.xmi", "annotate"),
        (gzip.compress(table().encode())[:-9], "n.csv.gz", "cut short"),
        (table().encode("utf-16")[:-1], "n.csv", "cut short"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(data, name, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}") as caught:
        read(data, name)
    assert "Secret" not in str(caught.value)


def test_a_cell_may_be_large_and_a_line_has_a_limit(monkeypatch):
    assert read(table(rows=[("a", "x" * 10**6)])) == [("a", "x" * 10**6)]
    monkeypatch.setattr(streams, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="longer than the limit"):
        read(table(rows=[("a", "x" * 101)]))


def test_the_command(cli, tmp_path):
    (tmp_path / "n.csv").write_bytes("Export\nkey;body\n7;Café is fine.\n8;a;b\n".encode("cp1252"))
    columns = ("--text-column", "body", "--id-column", "key")
    ran = cli("split", tmp_path / "n.csv", *columns, "--format", "jsonl")
    assert json.loads(ran.out) == {"id": "7", "sentences": [[0, 13]], "non_sentences": []}
    assert ran.code == 1
    assert "line 4: more cells" in ran.err
