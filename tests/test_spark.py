"""A real standalone cluster on loopback: a master, and two workers with one core each."""

import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from cas_tools import NOTE, ROOT
from folder_tools import archive, contents, put, wait_until
from java_tools import unavailable

from cassis_segmenter.errors import ModelError, OptionError

try:
    import pyarrow as pa
    import pyspark
    from pyarrow import parquet
    from pyspark.sql import SparkSession

    from cassis_segmenter.spark import segment
except ImportError:
    pyspark = None


COUNT = 200
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": QUICK_JVM,
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.session.timeZone": "Europe/Berlin",
}
TEXTS = [NOTE, "", " \n", None, "Ends in a form feed.\x0c\x00 Next page.", NOTE * 10]
NOT_UTF8 = b"Zelda Quixote is \xff fine."


class Cluster(NamedTuple):
    url: str
    workers: list[subprocess.Popen]


def kill_tree(process):
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        for each in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


def spark_tool(name):
    return Path(pyspark.__file__).parent / "bin" / name


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if not (pyspark and shutil.which("java")):
        unavailable("needs the extra [spark] and Java")
    home = tmp_path_factory.mktemp("spark")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"spark://127.0.0.1:{port}"
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_DIRS", str(home))
        patch.setenv("SPARK_DAEMON_JAVA_OPTS", f"{QUICK_JVM} -Dspark.master.rest.enabled=false")
        patch.setenv("PYSPARK_PYTHON", sys.executable)

        def start(name, role, *arguments):
            main = f"org.apache.spark.deploy.{role.lower()}.{role}"
            command = [spark_tool("spark-class"), main, "--host", "127.0.0.1", "--webui-port", "0"]
            log = stack.enter_context((home / f"{name}.log").open("w"))
            process = subprocess.Popen(
                [*command, *map(str, arguments)], stdout=log, stderr=log, cwd=home
            )
            stack.callback(kill_tree, process)
            return process

        start("master", "Master", "--port", port)
        wait_until(lambda: "ALIVE" in (home / "master.log").read_text())
        size = ("--cores", 1, "--memory", "1g")
        workers = [start(name, "Worker", *size, "--work-dir", home / name, url) for name in "ab"]
        yield Cluster(url, workers)


def check_spans(rows, segmenter):
    """`rows` are those of TEXTS, and then that of NOT_UTF8."""
    for row, text in zip(rows[:-1], TEXTS, strict=True):
        assert row["error"] is None
        for kind in ("sentences", "non_sentences"):
            if text is None:
                assert row[kind] is None
                continue
            expected = getattr(segmenter.segment(text), kind)
            found = [(each["begin"], each["end"], each["confidence"]) for each in row[kind]]
            assert found == [(s.begin, s.end, pytest.approx(s.confidence)) for s in expected]
    assert rows[-1]["sentences"] is None
    assert rows[-1]["error"] == "byte 17 of the text is not valid UTF-8"


def test_the_example_turns_parquet_into_spans(cluster, segmenter, tmp_path):
    raw = [None if text is None else text.encode() for text in TEXTS] + [NOT_UTF8]
    # In Berlin this hour comes twice, so it would not survive a trip through local time.
    seen = [datetime(2024, 10, 27, 1, 30, tzinfo=timezone.utc)] * len(raw)
    table = pa.table({"id": range(len(raw)), "note": pa.array(raw).view(pa.string()), "at": seen})
    (notes := tmp_path / "notes").mkdir()
    parquet.write_table(table[:3], notes / "a.parquet")
    parquet.write_table(table[3:], notes / "b.parquet")
    settings = [part for pair in SETTINGS.items() for part in ("--conf", "=".join(pair))]
    example = ROOT / "examples" / "spark" / "segment_notes.py"
    job = [example, "parquet", notes, tmp_path / "spans", "--column", "note"]
    done = subprocess.run(
        [spark_tool("spark-submit"), "--master", cluster.url, *settings, *job],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        timeout=400,
    )
    assert "7 documents, 1 failed" in done.stdout, done.stdout[-3000:] + done.stderr[-3000:]
    assert done.returncode == 1
    assert "Quixote" not in done.stdout + done.stderr
    rows = parquet.read_table(tmp_path / "spans").sort_by("id").to_pylist()
    check_spans(rows, segmenter)
    assert [row["at"].replace(tzinfo=timezone.utc) for row in rows] == seen


@pytest.fixture(scope="module")
def spark(cluster):
    """It takes both cores, so tests that submit a job of their own come first."""
    builder = SparkSession.builder.master(cluster.url).config(map=SETTINGS)
    session = builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()
    driver = session.sparkContext._gateway.proc
    yield session
    session.stop()
    kill_tree(driver)


def test_mistakes_are_named_before_a_job_starts(spark, tmp_path):
    frame = spark.sql("select 1 as id, 'A note.' as text")
    for call, message in [
        (lambda: segment(frame, column="note"), "no string column note among: id, text"),
        (lambda: segment(frame, column="id"), "no string column id"),
        (lambda: segment(segment(frame)), "has a column sentences"),
        (lambda: segment(frame, profile="dkpro"), "for a folder"),
        (lambda: segment(frame, device="tpu"), "cpu or cuda"),
        (lambda: segment(tmp_path), "needs an output folder"),
        (lambda: segment("hdfs:///notes", tmp_path), "mounted paths"),
    ]:
        with pytest.raises(OptionError, match=message):
            call()
    with pytest.raises(ModelError):
        segment(frame, model=tmp_path)


def test_a_filter_on_the_result_does_not_run_the_model_twice(spark, capsys):
    frame = segment(spark.range(3).selectExpr("string(id) as `a.b`"), column="a.b")
    assert frame.columns == ["a.b", "sentences", "non_sentences", "error"]
    frame.where("error is null").explain()
    assert capsys.readouterr().out.count("ArrowEvalPython") == 1


def test_a_folder_equals_the_local_result_though_a_worker_is_killed(cluster, spark, cli, tmp_path):
    files = archive(COUNT)
    source, output = put(tmp_path / "in", files), tmp_path / "out"
    cli("annotate", source, "-o", tmp_path / "local", "--workers", 1, "--device", "cpu")
    context = spark.sparkContext
    assert context.parallelize(range(2), 2).barrier().mapPartitions(list).count() == 2  # both up

    def kill_a_worker():
        wait_until(lambda: any(output.rglob("*.xmi")))
        kill_tree(cluster.workers[0])
        return len(list(output.rglob("*.xmi")))

    context.setJobGroup("folder", "annotating")
    with ThreadPoolExecutor() as threads:
        written_at_the_kill = threads.submit(kill_a_worker)
        rows = segment(source, output).collect()
    assert written_at_the_kill.result() < COUNT
    tracker = context.statusTracker()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup("folder"))
    assert sum(tracker.getStageInfo(n).numFailedTasks for job in jobs for n in job.stageIds) > 0

    assert contents(output) == contents(tmp_path / "local")
    assert sorted(row.file for row in rows) == sorted(files)
    (failure,) = (row for row in rows if row.status != "annotated")
    assert (failure.file, failure.status, failure.output) == ("ctakes/broken.xmi", "failed", None)
    assert failure.cause

    def loads(_):
        from cassis_segmenter.spark import _engine

        return _engine.cache_info()[:2]

    counts = context.parallelize(range(2), 2).map(loads).collect()
    assert any(reuses > 0 for reuses, _ in counts)
    assert all(loaded <= 1 for _, loaded in counts)
    assert sum(row.resumed for row in segment(source, output).collect()) == COUNT
