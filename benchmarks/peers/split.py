"""Run one other splitter: python split.py NAME < texts.jsonl > spans.jsonl

It imports nothing of ours, so that it can run in an environment of its own.
"""

import json
import sys


def located(text, sentences):
    """Spans for sentences that came back as strings, by counting non-blank characters."""
    solid = [place for place, character in enumerate(text) if not character.isspace()]
    done = 0
    for sentence in sentences:
        places = solid[done : done + len("".join(sentence.split()))]
        done += len(places)
        if places:
            yield places[0], places[-1] + 1


def pysbd():
    from pysbd import Segmenter

    segmenter = Segmenter(language="en", clean=False, char_span=True)
    return lambda text: [(each.start, each.end) for each in segmenter.segment(text)]


def pyrush():
    from importlib.resources import files

    from loguru import logger
    from PyRuSH import RuSH

    logger.remove()
    rush = RuSH(str(files("PyRuSH").parent / "conf" / "rush_rules.tsv"))
    return lambda text: [(each.begin, each.end) for each in rush.segToSentenceSpans(text)]


def sentencex():
    from sentencex import segment

    return lambda text: located(text, segment("en", text))


def syntok():
    from syntok.segmenter import analyze

    return lambda text: [
        (sentence[0].offset, sentence[-1].offset + len(sentence[-1].value))
        for paragraph in analyze(text)
        for sentence in paragraph
    ]


def punkt():
    import nltk

    return nltk.data.load("tokenizers/punkt/english.pickle").span_tokenize


if __name__ == "__main__":
    peers = {each.__name__: each for each in (pysbd, pyrush, sentencex, syntok, punkt)}
    split = peers[sys.argv[1].lower()]()
    for line in sys.stdin:
        document = json.loads(line)
        size = len(document["text"])
        spans = [(begin, min(end, size)) for begin, end in split(document["text"]) if begin < size]
        print(json.dumps({"id": document["id"], "sentences": spans}))
