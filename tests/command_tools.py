"""Running a long-lived command as a process of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager
from threading import Timer

PATIENCE = 120  # seconds after which a test that hangs is made to fail


class Running:
    def __init__(self, process):
        self.process = process
        self.log = ""

    def wait_for(self, words):
        """The next line of standard error with these words."""
        for line in self.process.stderr:
            self.log += line
            if words in line:
                return line
        raise AssertionError(f"it ended without saying {words!r}:\n{self.log}")

    def finish(self):
        self.log += self.process.stderr.read()
        return self.process.wait()


@contextmanager
def running(*arguments, **variables):
    command = [sys.executable, "-m", "cassis_segmenter", *map(str, arguments), "--device", "cpu"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | variables
    ) as process:
        watchdog = Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            yield Running(process)
        finally:
            watchdog.cancel()
            process.kill()
