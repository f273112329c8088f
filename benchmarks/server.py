"""The server on loopback: throughput beside `annotate`, memory, latency, and a kill mid-run.

python benchmarks/server.py [--clients 32] [--seconds 60] [--notes 2000] [--device cpu]

Needs Linux, psutil, and a JDK and Maven for the last part. It exits with 1 if a document was lost.
"""

import argparse
import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import count
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))

from cas_tools import xmi  # noqa: E402
from server_tools import driving, serving  # noqa: E402

NOTE_LENGTH = 3000


def make_notes(number):
    """Different stretches of the example note, repeated."""
    text = (ROOT / "examples" / "note.txt").read_text(encoding="utf-8") + "\n"
    endless = text * (NOTE_LENGTH // len(text) + 2)
    return [endless[index % len(text) :][:NOTE_LENGTH] for index in range(number)]


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120))


def ask(connection, path, body=None):
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    return reply.status, reply.read()


def memory(server):
    main = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (main, *main.children())) / 2**20


def batch_rate(files, folder, device):
    """Notes a second of `annotate` with its defaults, less the time that it takes to start."""

    def seconds(source, target):
        command = [sys.executable, "-m", "cassis_segmenter", "annotate", source, "-o", target]
        started = time.perf_counter()
        subprocess.run([*command, "--device", device], check=True, capture_output=True)
        return time.perf_counter() - started

    start = seconds(files[0], folder / "one")
    return (len(files) - 1) / (seconds(files[0].parent, folder / "out") - start)


def load(server, path, pairs, clients, seconds):
    """Post the (body, right reply) pairs in turn. Prints a line; returns rate and errors."""
    turns, started = count(), time.perf_counter()

    def client():
        times, errors = [], 0
        with connect(server) as connection:
            while (now := time.perf_counter()) < started + seconds or len(times) + errors < 2:
                body, right = pairs[next(turns) % len(pairs)]
                try:
                    errors += ask(connection, path, body) != (200, right)
                except (OSError, http.client.HTTPException):
                    errors += 1
                    connection.close()
                times.append(1000 * (time.perf_counter() - now))
        return times, errors

    with ThreadPoolExecutor(clients) as pool:
        running, sizes = [pool.submit(client) for _ in range(clients)], []
        while wait(running, seconds / 6).not_done:
            sizes.append(f"{memory(server):.0f}")
    times = [each for future in running for each in future.result()[0]]
    errors = sum(future.result()[1] for future in running)
    rate = (len(times) - errors) / (time.perf_counter() - started)
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    print(
        f"{path}, {clients} client(s): {len(times)} requests, {errors} errors, {rate:.1f} notes/s, "
        f"median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms, MiB over time: {' '.join(sizes)}"
    )
    return rate, errors


def lost_in_restart(files, folder, clients, device):
    """The Java annotator works on while the server is killed and started again."""
    types = ROOT / "typesystems" / "CtakesSentence.xml"
    with driving("3.6.0", folder) as java:
        batch = [folder / "out" / path.name for path in files]
        right = java.run(batch, types=types, engine="none")
        with serving(device=device) as first:
            java.start(files, types=types, ServerUrl=first.url, threads=clients)
            found = [java.next() for _ in range(len(files) // 3)]
        with serving(port=first.port, device=device) as second, connect(second) as connection:
            found += [java.next() for _ in files[len(found) :]]
            metrics = ask(connection, "/metrics")[1].decode()
    later = re.search(r'route="/v1/edits",status="200"} (\d+)', metrics)
    lost = sum(a != b or a.status != "ok" for a, b in zip(found, right, strict=True))
    print(
        f"SIGKILL and restart, Java annotator in {clients} threads: {lost} of {len(files)} notes "
        f"lost or unlike the batch output; the second server did {later[1] if later else 0}"
    )
    return lost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--notes", type=int, default=2000)
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    notes = make_notes(given.notes)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").mkdir()
        files = [folder / "in" / f"{index}.xmi" for index in range(len(notes))]
        for path, note in zip(files, notes, strict=True):
            path.write_bytes(xmi(note))
        batch = batch_rate(files, folder, given.device)
        print(f"annotate: {batch:.1f} notes/s, of {NOTE_LENGTH} characters each")

        pairs = [(path.read_bytes(), (folder / "out" / path.name).read_bytes()) for path in files]
        with serving(device=given.device) as server:
            rate, errors = load(server, "/v1/annotate", pairs, given.clients, given.seconds)
            print(f"share of batch throughput: {rate / batch:.0%}")
            bodies = [json.dumps({"text": note}).encode() for note in notes[:20]]
            with connect(server) as connection:
                pairs = [(body, ask(connection, "/v1/segment", body)[1]) for body in bodies]
            errors += load(server, "/v1/segment", pairs, 1, given.seconds / 4)[1]
        errors += lost_in_restart(files[: len(files) // 2], folder, given.clients, given.device)
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
