"""Running the server as users do, and the Java annotator against it."""

import functools
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

from cas_tools import ROOT
from java_tools import JAVA, classpath, unavailable

TOKEN_VARIABLE = "CASSIS_SEGMENT_TOKEN"
_UIMAFIT = {"2.10.2": "2.4.0", "3.6.0": "3.6.0"}


def environment(token=None):
    others = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    return others | ({TOKEN_VARIABLE: token} if token else {})


class Server(NamedTuple):
    process: subprocess.Popen
    url: str

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])


@contextmanager
def serving(*arguments, port=0, token=None, device="cpu"):
    command = [sys.executable, "-m", "cassis_segmenter", "serve", "--device", device]
    command += map(str, ("--port", port, *arguments))
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment(token)
    ) as process:
        try:
            said = ""
            while not (found := re.search(r"Listening on (\S+)", said)):
                said += (line := process.stderr.readline())
                assert line, said
            yield Server(process, found[1])
        finally:
            process.kill()


def make_certificate(folder, name):
    """A self-signed certificate for loopback, and its key."""
    if not shutil.which("openssl"):
        unavailable("needs openssl")
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -addext subjectAltName=IP:127.0.0.1"
    arguments = ["-subj", f"/CN={name}", "-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *arguments], check=True, capture_output=True)
    return certificate, key


@functools.cache
def annotator_jar():
    """Built again when one of its sources is newer."""
    project = ROOT / "java"
    jar = project / "target" / "cassis-segment-uima.jar"
    sources = [project / "pom.xml", *project.glob("src/**/*.*"), *ROOT.glob("typesystems/*")]
    if not jar.exists() or jar.stat().st_mtime < max(each.stat().st_mtime for each in sources):
        classpath(project / "pom.xml")  # skips where Maven or its repository is missing
        jar.unlink(missing_ok=True)
        done = subprocess.run(["mvn", "-B", "-q", "package"], cwd=project, capture_output=True)
        assert done.returncode == 0, done.stdout.decode()
    return jar


def java(jars, *, old=False):
    """The start of a command. With `old`, it is $CASSIS_SEGMENT_JAVA8 if that is set."""
    program = (old and os.environ.get("CASSIS_SEGMENT_JAVA8")) or "java"
    path = os.pathsep.join(map(str, (*jars, annotator_jar())))
    return [program, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path]


class Annotated(NamedTuple):
    status: str  # "ok", or the exception
    annotations: list[str]


class Driver:
    """One JVM that runs Drive.java's jobs."""

    def __init__(self, process):
        self._process = process

    def start(self, files, **settings):
        settings["files"] = ",".join(map(str, files))
        self._process.stdin.write("\t".join(f"{k}={v}" for k, v in settings.items()) + "\n")
        self._process.stdin.flush()

    def next(self):
        line = self._process.stdout.readline()
        assert line, "the JVM has ended"
        status, *annotations = line.rstrip().split("\t")
        return Annotated(status, annotations)

    def run(self, files, **settings):
        self.start(files, **settings)
        return [self.next() for _ in files]


@contextmanager
def driving(version, folder, token=None):
    versions = f"-Duima.version={version}", f"-Duimafit.version={_UIMAFIT[version]}"
    jars = classpath(JAVA / "uimafit" / "pom.xml", *versions)
    path = f"{jars}{os.pathsep}{annotator_jar()}"
    compiler = ["javac", "-J-XX:TieredStopAtLevel=1", "--release", "8", "-nowarn", "-proc:none"]
    subprocess.run([*compiler, "-cp", path, "-d", folder, JAVA / "Drive.java"], check=True)
    with (
        (folder / "java.log").open("w") as log,
        subprocess.Popen(
            [*java([jars, folder], old=version < "3"), "Drive"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            encoding="utf-8",
            env=environment(token),
        ) as process,
    ):
        try:
            yield Driver(process)
        finally:
            process.kill()
