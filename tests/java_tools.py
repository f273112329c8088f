"""Running real Java UIMA from the tests."""

import functools
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

JAVA = Path(__file__).parent / "java"
UIMA_VERSIONS = ("2.10.2", "3.6.0")


def unavailable(reason):
    """Skip on a user's machine, and fail in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@functools.cache
def classpath(pom, *options):
    """The jars of a Maven project, fetched once and remembered under its target/."""
    if not (shutil.which("mvn") and shutil.which("javac")):
        unavailable("needs a JDK (17 or later) and Maven")
    key = hashlib.sha256(pom.read_bytes() + repr(options).encode()).hexdigest()[:12]
    listing = pom.parent / "target" / f"classpath-{key}.txt"
    if not (listing.exists() and all(map(os.path.exists, listing.read_text().split(os.pathsep)))):
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
        command = ["mvn", "-B", "-q", "-f", pom, goal, f"-Dmdep.outputFile={listing}", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            unavailable(f"Maven could not fetch the jars: {done.stdout[-500:]}")
    return listing.read_text()


def load_strictly(version, jobs):
    """For each ("xmi" or "xcas", file, *descriptors): [view, type, covered text]s, or an error."""
    jars = classpath(JAVA / "pom.xml", f"-Duima.version={version}")
    done = subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-cp", jars, JAVA / "Dump.java"],
        input="".join("\t".join(map(str, job)) + "\n" for job in jobs),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
