"""Folders of notes for tests, and running the command in a process that can be killed."""

import json
import os
import subprocess
import sys
import time

from cas_tools import NOTE, xmi

from cassis_segmenter.batch.folders import Route

DKPRO_PARAGRAPH = 'dkpro:Paragraph begin="0" end="4"'


class DeadlyRoute(Route):
    """A worker dies when it reads a file with "deadly" in its name."""

    def __init__(self, *ends):
        super().__init__(*ends)
        self._parent = os.getpid()

    def source_of(self, name):
        if "deadly" in name and os.getpid() != self._parent:
            os._exit(9)
        return super().source_of(name)


def report_lines(path):
    return {line["file"]: line for line in map(json.loads, path.read_text().splitlines())}


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def contents(folder):
    """Every file below a folder, hidden ones too."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def archive(count):
    """Notes of many lengths: cTAKES, DKPro and plain text, and one file that is cut short."""
    files = {"ctakes/broken.xmi": xmi(NOTE)[:-40]}
    for number in range(count):
        text = (
            f"Visit {number}.\n\n"
            + "Seen today. " * (number % 7)
            + (NOTE + "\n\n") * (1 if number % 25 else 8)
        )
        if number % 4 == 0:
            files[f"dkpro/{number % 3}/{number}.xmi"] = xmi(text, DKPRO_PARAGRAPH)
        elif number % 4 == 1:
            files[f"ctakes/{number}.txt"] = text.encode()
        else:
            files[f"ctakes/{number}.txt.xmi"] = xmi(text)
    return files


def start(*arguments, **settings):
    """In a process group of its own, as a terminal would."""
    command = [sys.executable, "-m", "cassis_segmenter", *map(str, arguments)]
    return subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, **settings
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found
