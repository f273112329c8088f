import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cas_tools import EXAMPLES, NOTE, xmi
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from cassis_segmenter.document import as_pairs
from cassis_segmenter.remote.app import create_app
from cassis_segmenter.remote.batcher import Batcher
from cassis_segmenter.remote.guard import Rules
from cassis_segmenter.uima.typesystem import Descriptor

SECRET = "Zebedee"
JSON = {"Content-Type": "application/json"}
ABOUT = {"name": "clinical", "device": "cpu"}
texts = st.lists(
    st.sampled_from(["No fever. ", "He", " ", "\r\n", "\f", "\0", "😀", "\ud83d ", "é", NOTE]),
    max_size=12,
).map("".join)


def make_app(segmenter, types=None, **rules):
    rules = Rules(**{"token": None, "max_body": 100_000, "max_pending": 8} | rules)
    return create_app(Batcher(segmenter), rules, types or Descriptor(), ABOUT)


@pytest.fixture(scope="module")
def client(segmenter):
    with TestClient(make_app(segmenter)) as running:
        yield running


def segment(client, **body):
    reply = client.post("/v1/segment", content=json.dumps(body), headers=JSON)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_a_bare_text_gives_the_spans_of_split(client, cli, tmp_path):
    (tmp_path / "note.txt").write_bytes(NOTE.encode())
    printed = cli("split", tmp_path / "note.txt", "--format", "jsonl", "--device", "cpu").out
    assert {"id": "note.txt"} | segment(client, text=NOTE) == json.loads(printed)


@settings(max_examples=50)
@given(texts)
def test_any_text_gives_the_spans_of_the_model(client, segmenter, text):
    assert segment(client, text=text) == as_pairs(segmenter.segment(text))


@settings(max_examples=50)
@given(texts, st.data())
def test_zones_and_tokens_hold_in_both_units(client, text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    zone, token = data.draw(edges), data.draw(edges)

    def units(pair):
        return [len(text[:edge].encode("utf-16-le", "surrogatepass")) // 2 for edge in pair]

    points = segment(client, text=text, zones=[zone], tokens=[token])
    wide = segment(
        client, text=text, zones=[units(zone)], tokens=[units(token)], offset_unit="utf16"
    )
    assert wide == {name: [units(pair) for pair in pairs] for name, pairs in points.items()}
    spans = sorted(points["sentences"] + points["non_sentences"])
    assert "".join("".join(text[b:e] for b, e in spans).split()) == "".join(text.split())
    assert not any(begin < edge < end for begin, end in spans for edge in zone)


def test_no_span_ends_inside_a_token(client):
    found = segment(client, text=NOTE, tokens=[[0, len(NOTE)]])
    assert found["sentences"] + found["non_sentences"] == [[0, len(NOTE)]]


def test_table_rows_on_request(client):
    row = [NOTE.index("139"), NOTE.index("18") + 2]
    assert row not in segment(client, text=NOTE)["sentences"]
    assert row in segment(client, text=NOTE, tables="rows")["sentences"]


@pytest.mark.parametrize(
    ("query", "flags"),
    [
        ("", ""),
        ("profile=both&tables=exclude", "--profile both --tables exclude"),
        ("sentence_type=a.B&non_sentences=false", "--sentence-type a.B --no-non-sentences"),
        ("skip_segment=a&skip_segment=b", "--skip-segment a --skip-segment b"),
        ("existing=keep&view=_InitialView", "--existing keep --view _InitialView"),
    ],
)
def test_annotate_gives_the_bytes_of_the_command(client, cli, tmp_path, query, flags):
    source, target = tmp_path / "in.xmi", tmp_path / "out" / "out.xmi"
    source.write_bytes(
        xmi(
            NOTE,
            'textspan:Segment begin="0" end="24" id="b"',
            'textspan:Segment begin="24" end="190"',
        )
    )
    assert cli("annotate", source, "-o", target, "--device", "cpu", *flags.split()).code == 0
    reply = client.post(f"/v1/annotate?{query}", content=source.read_bytes())
    assert reply.content == target.read_bytes()
    assert reply.headers["Cassis-Segment-Status"] == "annotated"


def test_the_type_system_is_that_of_the_command(client, segmenter, cli):
    assert client.get("/v1/typesystem").text == cli("typesystem").out
    path = EXAMPLES / "dkpro" / "TypeSystem.xml"
    with TestClient(make_app(segmenter, Descriptor().merge_file(path))) as own:
        assert "a.B" in own.get("/v1/typesystem?sentence_type=a.B").text
        assert own.get("/v1/typesystem").text == cli("typesystem", path).out


def view(**group):
    return {"views": [{"name": "_InitialView", "text": SECRET, "annotations": [group]}]}


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("segment", {}, "body.text: Field required"),
        ("segment", {"text": [SECRET]}, "body.text: Input should be a valid string"),
        ("segment", [SECRET], "body: Input should be"),
        ("segment", {"text": "", SECRET: 1}, "unknown name"),
        ("segment", {"text": SECRET, "zones": [[0, 8]]}, "0-8 is no range in the text's 7 code"),
        ("segment", {"text": SECRET, "tokens": [[3, 2]]}, "tokens: 3-2"),
        ("segment", {"text": SECRET, "tokens": [[0, SECRET]]}, "body.tokens.0.1"),
        ("segment", {"text": SECRET, "offset_unit": SECRET}, "'codepoint' or 'utf16'"),
        ("segment", f'{{"text": "{SECRET}'.encode(), "not JSON"),
        ("segment", f'{{"text": "{SECRET}\xff"}}'.encode("latin-1"), "parsing the body"),
        ("segment", b"[" * 50_000, "parsing the body"),
        ("annotate", b"", "empty"),
        ("annotate", xmi(SECRET)[:-20], "well-formed"),
        ("annotate?view=Gold", xmi(SECRET), "no view Gold"),
        ("annotate?profil=dkpro", xmi(SECRET), "unknown name"),
        ("annotate?sentence_type=%3C", xmi(SECRET), "the sentence type must be a name"),
        ("edits", {"views": [], "supertypes": {SECRET: 1}}, "body.supertypes"),
        ("edits", view(type="a.Token", spans=[[0, 9]]), "a.Token: 0-9 is no range"),
        ("edits", view(type="a.B", spans=[], ids=["a"]), "one for each span"),
        (SECRET, {}, "Not Found"),
    ],
    ids=range(20),
)
def test_bad_input_gets_its_cause_and_none_of_its_text(client, caplog, path, body, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    reply = client.post(f"/v1/{path}", content=content, headers=JSON)
    assert 400 <= reply.status_code < 500
    assert cause in reply.json()["detail"]
    assert SECRET not in reply.text + caplog.text + client.get("/metrics").text


def test_json_needs_its_content_type(client):
    reply = client.post("/v1/segment", content="{}", headers={"Content-Type": "text/plain"})
    assert reply.status_code == 415


@pytest.mark.parametrize("path", ["/v1/segment", "/v1/annotate"])
def test_bodies_are_capped_with_or_without_a_length(client, path):
    for body in (b" " * 100_001, iter([b" " * 60_000] * 2)):
        assert client.post(path, content=body, headers=JSON).status_code == 413


def test_a_compressed_file_is_capped_by_what_it_unpacks_to(client):
    plain = client.post("/v1/annotate", content=xmi(NOTE)).content
    packed = client.post("/v1/annotate", content=gzip.compress(xmi(NOTE))).content
    assert gzip.decompress(packed) == plain
    refused = client.post("/v1/annotate", content=gzip.compress(xmi("a" * 100_000)))
    assert "unpacks to" in refused.json()["detail"]


def test_only_the_health_check_needs_no_token(segmenter):
    with TestClient(make_app(segmenter, token="abc")) as guarded:
        right = {"Authorization": "bearer abc"}
        description = guarded.get("/openapi.json", headers=right).json()
        assert description["security"] == [{"token": []}]
        routes = [(m, path) for path, methods in description["paths"].items() for m in methods]
        for method, path in [*routes, ("get", "/openapi.json")]:
            for wrong in (b"", b"Bearer ab", b"Basic abc", b"Bearer \xe9"):
                reply = guarded.request(method, path, headers={b"Authorization": wrong})
                assert reply.status_code == (200 if path == "/healthz" else 401)
            assert guarded.request(method, path, headers=right).status_code in (200, 422)


def test_there_is_no_page(client):
    assert {client.get(path).status_code for path in ("/", "/docs", "/redoc")} == {404}


def test_the_model_and_the_metrics(segmenter):
    with TestClient(make_app(segmenter)) as fresh:
        assert fresh.get("/v1/model").json().items() >= ABOUT.items()
        segment(fresh, text="No fever.")
        lines = fresh.get("/metrics").text.splitlines()
    assert 'cassis_segment_requests_total{route="/v1/segment",status="200"} 1.0' in lines
    assert "cassis_segment_characters_total 9.0" in lines
    assert "cassis_segment_pending 0.0" in lines


def test_a_full_server_says_when_to_come_back(segmenter, monkeypatch):
    started, go, run = threading.Event(), threading.Event(), segmenter.segment_many

    def slowly(texts):
        texts = list(texts)
        started.set()
        assert go.wait(30)
        return run(texts)

    monkeypatch.setattr(segmenter, "segment_many", slowly)
    with TestClient(make_app(segmenter, max_pending=1)) as small, ThreadPoolExecutor() as pool:
        first = pool.submit(segment, small, text="Well")
        assert started.wait(30)
        refused, health = small.post("/v1/segment", json={"text": "Well"}), small.get("/healthz")
        go.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert health.status_code == 200
        assert first.result() == segment(small, text="Well")


def test_a_failing_model_quotes_nothing_and_fails_the_health_check(segmenter, monkeypatch, caplog):
    def fail(texts):
        raise RuntimeError(list(texts), SECRET)

    monkeypatch.setattr(segmenter, "segment_many", fail)
    monkeypatch.setattr(segmenter, "segment", fail)
    with TestClient(make_app(segmenter)) as broken:
        reply = broken.post("/v1/segment", json={"text": SECRET})
        assert (reply.status_code, broken.get("/healthz").status_code) == (500, 503)
    assert "RuntimeError" in caplog.text
    assert SECRET not in reply.text + caplog.text


def test_a_stalled_body_gives_up_its_place(segmenter):
    app, sent = make_app(segmenter, max_pending=1, stall_seconds=0.01), []
    scope = {"type": "http", "method": "POST", "path": "/v1/annotate", "query_string": b""}

    async def send(message):
        sent.append(message.get("status"))

    async def stall_twice():
        async with app.router.lifespan_context(app):
            for _ in range(2):
                await app(scope | {"headers": []}, asyncio.Event().wait, send)

    asyncio.run(stall_twice())
    assert sent == [408, None, 408, None]
