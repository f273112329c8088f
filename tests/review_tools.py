"""Making review pages, and reading them back without the code under test."""

import json
from html.parser import HTMLParser

from cassis_segmenter.review.run import Review

HOSTILE = (
    "\nSeen </script><script>document.title='ran'</script> today. <img src=x onerror=alert(1)>"
    "\r\n</div></style><!-- &amp; &#0; \"a\" 'b' ]]>\rNUL \0 half \ud800 \u202egnp.exe\u202c\f"
    "Next page \x85 \uffff 😀 done. "
)


def write_jsonl(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def reviewed(segmenter, notes, limit=100):
    run = Review(limit, 0, None, print)
    run.read(segmenter._engine, notes)
    return run


class Page(HTMLParser):
    """The notes' texts and titles, with each character that is shown by its code put back."""

    def __init__(self, markup):
        super().__init__()
        self.texts, self.titles, self.marks, self.labels = [], [], [], []
        self.sentences, self.tables, self.tags, self.attributes = [], [], set(), set()
        self._open = []
        self.feed(markup if isinstance(markup, str) else markup.read_bytes().decode())
        assert not self._open

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.tags.add(tag)
        self.attributes.update(values)
        target = {"note": self.texts}.get(values.get("class"), self.titles if tag == "h2" else None)
        if any(each is self.texts for _, each in self._open):
            kinds = {"sentence": self.sentences, "table": self.tables, "mark": self.marks}
            target = kinds.get(values.get("class", tag))
            if "data-label" in values:
                self.labels.append((len(self.texts[-1]), values["data-label"]))
        if target is not None:
            target.append("")
        if "data-code" in values:
            self.handle_data(chr(int(values["data-code"], 16)))
        if tag != "meta":
            self._open.append((tag, target))

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        for _, target in self._open:
            if target is not None:
                target[-1] += data
