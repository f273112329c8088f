"""What reading, editing and writing cost, apart from the model.

python benchmarks/formats.py [--megabytes 20] [--model]
"""

import argparse
import gzip
import json
import re
import resource
import subprocess
import sys
import time
import timeit
from xml.sax.saxutils import quoteattr

from lxml import etree

from cassis_segmenter import Segmenter
from cassis_segmenter.document import Segmentation, Span
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument

SENTENCE = "She saw Dr. Åberg today for a dry cough that began in the middle of last week."
TEXTS = {
    "note": SENTENCE + "\r\n",
    "form feeds": SENTENCE + "\f",
    "one line": "no pain and ",
    "one word": "x",
}
CASES = [
    *(("text", kind) for kind in TEXTS),
    *((form, "note") for form in ("xmi again", "xmi.gz", "xcas", "json")),
]


def at_line_ends(text):
    spans = (Span(*match.span()) for match in re.finditer(r"\S[^\r\f]*(?<! )", text))
    return Segmentation(tuple(spans))


def annotate(data, segment=at_line_ends):
    document = StoredDocument(data, Options(), name="note")
    return document.finish(map(segment, document.texts))[0]


def stored(form, text):
    if form == "text":
        return text.encode()
    if form == "xcas":
        sofa = f'<uima.cas.Sofa _id="1" sofaNum="1" sofaString={quoteattr(text)}/>'
        return f"<CAS>{sofa}</CAS>".encode()
    if form == "json":
        sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaID": "_InitialView", "sofaString": text}
        return json.dumps({"%TYPES": {}, "%FEATURE_STRUCTURES": [sofa]}).encode()
    if form == "xmi.gz":
        return gzip.compress(annotate(text.encode(), lambda _: Segmentation()))
    return annotate(text.encode())


def measure(form, kind, megabytes, with_model):
    unit = TEXTS[kind]
    data = stored(form, unit * int(megabytes * 1e6 / len(unit)))
    segment = Segmenter.load(device="cpu").segment if with_model else at_line_ends
    started = time.process_time()
    annotate(data, segment)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds = time.process_time() - started
    print(f"{form:10} {kind:11} {megabytes:6.2f} MB {seconds:7.2f} s CPU {peak:6.0f} MB peak")


def against_lxml():
    """A tokenised file of 300 KB, as cTAKES writes them."""
    text = TEXTS["note"] * 100
    root = etree.fromstring(annotate(text.encode(), lambda _: Segmentation()))
    view, id_name = root[-1], "{http://www.omg.org/XMI}id"
    for number, word in enumerate(re.finditer(r"\S+", text), 100):
        token = etree.SubElement(
            root,
            "{http:///org/apache/ctakes/typesystem/type/syntax.ecore}WordToken",
            {id_name: str(number), "sofa": "1", "begin": str(word.start()), "end": str(word.end())},
            tokenNumber=str(number),
            normalizedForm=word[0],
            partOfSpeech="NN",
            capitalization="0",
            numPosition="0",
            canonicalForm=word[0],
        )
        view.addprevious(token)
        view.set("members", f"{view.get('members')} {number}")
    etree.cleanup_namespaces(root, {"syntax": etree.QName(token).namespace})
    data = etree.tostring(root)
    runs = {"lxml": lambda: etree.tostring(etree.fromstring(data)), "ours": lambda: annotate(data)}
    for name, run in runs.items():
        best = min(timeit.repeat(run, number=1, repeat=30))
        print(f"{len(data) // 1000} KB of XMI, {name}: {1000 * best:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=20)
    parser.add_argument("--model", action="store_true", help="plain text only, with the model")
    parser.add_argument("--case", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        measure(*arguments.case, arguments.megabytes, arguments.model)
        sys.exit()
    against_lxml()
    for case in CASES[: len(TEXTS) if arguments.model else None]:
        for size in (arguments.megabytes / 4, arguments.megabytes):
            command = [sys.executable, __file__, "--case", *case, f"--megabytes={size}"]
            subprocess.run(command + ["--model"] * arguments.model, check=True)
