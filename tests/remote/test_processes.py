import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psutil
import pytest
from cas_tools import NOTE
from server_tools import serving

from cassis_segmenter import Segmenter, SegmenterError
from cassis_segmenter.remote.batcher import Batcher
from cassis_segmenter.remote.processes import ModelProcess


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGKILL")
def test_no_text_is_lost_when_the_process_dies(segmenter):
    texts = [NOTE[start:] for start in range(40)]
    with (
        closing(ModelProcess(partial(Segmenter.load, device="cpu"))) as model,
        closing(Batcher(model)) as batcher,
        ThreadPoolExecutor(len(texts)) as pool,
    ):
        assert batcher.segment(texts) == list(segmenter.segment_many(texts))
        os.kill(model._process.pid, signal.SIGKILL)
        found = [each for (each,) in pool.map(batcher.segment, ([text] for text in texts))]
    assert found == list(segmenter.segment_many(texts))


def test_an_error_in_the_process_quotes_nothing():
    with closing(ModelProcess(partial(int, "Zebedee"))) as model:
        with pytest.raises(SegmenterError, match="unexpected ValueError") as raised:
            model.segment_many([NOTE])
        assert "Zebedee" not in str(raised.value)


def test_the_processes_end_with_a_killed_server():
    with serving() as server:
        children = psutil.Process(server.process.pid).children()
        server.process.kill()
        server.process.stderr.read()  # ends when every process that shares it has
    assert children or os.cpu_count() == 1
    _, left = psutil.wait_procs(children, 1)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)
