import json
import subprocess
import sys

from cas_tools import NOTE

from cassis_segmenter.document import as_pairs


def test_for_a_person(cli, tmp_path):
    (tmp_path / "note.txt").write_bytes(NOTE.encode())
    ran = cli("split", tmp_path / "note.txt")
    assert ran.out.splitlines()[1:4] == [
        "She saw Dr. Åberg at 4 p.m. for a cough that began last week.",
        "  │ LABS:",
        "  │ Na    K     Cl    BUN",
    ]
    assert ran.err.startswith("Device: ")


def test_standard_input_keeps_crlf_and_counts_code_points(segmenter):
    command = [sys.executable, "-m", "cassis_segmenter", "split", "-", "--format", "jsonl"]
    done = subprocess.run([*command, "--device", "cpu"], input=NOTE.encode(), capture_output=True)
    assert json.loads(done.stdout) == {"id": "-"} | as_pairs(segmenter.segment(NOTE))


def test_json_lines_go_on_past_a_bad_line_without_quoting_it(cli, tmp_path):
    lines = ['{"id": 7, "text": "No pain."}', '{"text": "Secret', "", '{"id": "b", "text": ""}']
    (tmp_path / "notes.jsonl").write_text("\n".join(lines))
    ran = cli("split", tmp_path / "notes.jsonl", "--format", "jsonl")
    assert list(map(json.loads, ran.out.splitlines())) == [
        {"id": 7, "sentences": [[0, 8]], "non_sentences": []},
        {"id": "b", "sentences": [], "non_sentences": []},
    ]
    assert ran.code == 1
    assert "line 2" in ran.err
    assert "Secret" not in ran.err


def test_an_unexpected_error_shows_no_note(cli, tmp_path, monkeypatch):
    def crash(text):
        raise ValueError(text)

    monkeypatch.setattr("cassis_segmenter.segment.words.tokenize", crash)
    (tmp_path / "note.txt").write_text("Secret")
    ran = cli("split", tmp_path / "note.txt")
    assert ran.code == 1
    assert "ValueError" in ran.err
    assert "Secret" not in ran.err
