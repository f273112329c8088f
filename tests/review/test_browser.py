"""The page in real headless Chromium."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cas_tools import ROOT
from command_tools import PATIENCE
from java_tools import unavailable
from lxml import html
from review_tools import HOSTILE, write_jsonl

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"""


def measure(folder):
    """What probe.html finds in the folder's report.html."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        unavailable("needs chromium on PATH")
    shutil.copy(Path(__file__).with_name("probe.html"), folder)
    command = [browser, *FLAGS.split(), f"--user-data-dir={folder / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    command.append((folder / "probe.html").as_uri())
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE, check=True)
    return json.loads(html.fromstring(done.stdout).get_element_by_id("result").text)


def utf16(text):
    return memoryview(text.encode("utf-16", "surrogatepass")).cast("H").tolist()[1:]


def test_text_stays_text_in_its_layout_and_no_script_can_run(cli, tmp_path):
    plain = (ROOT / "examples/note.txt").read_text().replace("\n", "\r\n", 3).replace(":\n", ":\r")
    notes = write_jsonl(
        tmp_path / "notes.jsonl",
        {"id": HOSTILE, "text": HOSTILE, "sentences": [[0, len(HOSTILE)]]},
        {"id": "plain", "text": plain, "sentences": [[0, len(plain)]]},
    )
    assert cli("review", notes, "-o", tmp_path / "report.html").code == 0
    seen = measure(tmp_path)

    drawn = {tuple(code for code, *_ in note): note for note in seen["notes"]}
    assert set(drawn) == {tuple(utf16(HOSTILE)), tuple(utf16(plain))}
    assert set(seen["tags"]) <= {"span", "mark"}
    assert seen["title"] == seen["titleAfterScript"] == "Sentence review"
    assert (seen["loaded"], seen["target"]) == (0, "note-2")
    assert seen["shapes"][:3] == ["solid", "dashed", "wavy"]
    assert "gold splits" in seen["shapes"][3]

    # No mark moves a character off its line or its column, whatever the line ends are.
    boxes = iter(drawn[tuple(utf16(plain))])
    (_, left, top), (_, second, _) = drawn[tuple(utf16(plain))][:2]
    for row, line in enumerate(plain.splitlines(keepends=True)):
        for column, (character, (_, x, y)) in enumerate(zip(line, boxes, strict=False)):
            if not character.isspace():
                assert (x - left) / (second - left) == pytest.approx(column, abs=0.4)
                assert (y - top) / 36 == pytest.approx(row, abs=0.2)

    # The override is shown by its code, so what follows it still runs from left to right.
    at = HOSTILE.index("gnp.exe")
    lefts = [x for _, x, _ in drawn[tuple(utf16(HOSTILE))][at : at + 3]]
    assert lefts == sorted(lefts)
