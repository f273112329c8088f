"""Generated tables, forms, lists and page furniture, labelled by the guideline."""

from collections.abc import Callable
from random import Random

from cassis_segmenter.corpus.augment import BULLETS, NUMBERINGS
from cassis_segmenter.corpus.pieces import NON_SENTENCE, Piece


def _items(text: str) -> list[str]:
    return text.split("|")


_TESTS = _items(
    "Na|K|Cl|CO2|BUN|Creat|Glucose|Calcium|Mg|Phos|WBC|Hgb|Hct|Plt|MCV|INR|PTT|ALT|AST|Alk Phos|"
    "T. Bili|Albumin|Lactate|TSH|HbA1c|LDL|HDL|Ferritin|CRP|Troponin T|pH|pCO2|Sodium|Potassium"
)
_UNITS = _items("mg/dL|mmol/L|mEq/L|K/uL|g/dL|%|U/L|ng/mL|sec|x10^9/L")
_DRUGS = _items(
    "aspirin|metformin|lisinopril|atorvastatin|furosemide|warfarin|omeprazole|gabapentin|"
    "amlodipine|sertraline|prednisone|levothyroxine|Vitamin D|metoprolol tartrate|Lasix|Tylenol"
)
_DIRECTIONS = _items(
    "daily|p.o. b.i.d.|PO TID|q.h.s.|every 8 hours as needed|by mouth once a day|p.r.n.|q6h prn|"
    "twice daily with food|IV q12h|q.d.|mane|nocte"
)
_PROBLEMS = _items(
    "Hypertension|Type 2 diabetes|COPD|CKD stage 3|Atrial fibrillation|GERD|Low back pain|Anemia|"
    "Depression|s/p appendectomy|Hep. C|OSA on CPAP|Hyperlipidemia|h/o DVT|Asthma, mild|Gout"
)
_FIELDS = {
    "Sex": "F|M|Female|MALE",
    "Age": "34|71 yrs|58 y.o.|9 mo",
    "Status": "Final|Signed|Active|Completed|",
    "Pain": "0|3/10|denies|7 (left hip)",
    "Temp": "98.6 F|37.2 C (99 F)|36.8",
    "Pulse": "72|104 bpm|88, regular",
    "Blood Pressure": "128/76|94/50 mmHg",
    "Weight": "81.2 kg|164 lb [74.4 kg]|",
    "Smoker": "No|Yes|never|former, quit 2009",
    "Interpreter needed": "No|Yes, Spanish|N/A",
    "Location": "4 West|ICU-2|Rm. 12|Home",
    "Diet": "Regular|NPO|2 g Na|",
    "Fall risk": "Low|HIGH|[X] Yes  [ ] No",
    "Code Status": "Full|DNR/DNI|Full code",
    "Date": "03/14/2021|2019-11-02|Jan. 5, 2018|12 Aug 2020 09:40",
    "Account No.": "0048213|A-77120",
}


def _number(rng: Random) -> str:
    return f"{rng.uniform(0, rng.choice((5, 40, 300))):.{rng.choice((0, 0, 1, 2))}f}"


def _date(rng: Random) -> str:
    return f"{rng.randint(1, 12):02}/{rng.randint(1, 28):02}" + rng.choice(("", "/19", "/2023"))


def _dose(rng: Random) -> str:
    return rng.choice(("5", "10", "12.5", "40", "81", "500")) + rng.choice((" mg", "mg", " mcg"))


def _rows(rng: Random) -> tuple[str, list[list[str]]]:
    count = rng.randint(2, 7)
    tests = rng.sample(_TESTS, count)
    kind = rng.randrange(4)
    if kind == 0:
        rows = [
            [test, _number(rng), rng.choice(("", "", "H", "L")), rng.choice(_UNITS), _date(rng)]
            for test in tests
        ]
        return "Labs", [["Test", "Result", "Flag", "Units", "Date"], *rows][rng.randrange(2) :]
    if kind == 1:
        days = [_date(rng) for _ in range(rng.randint(2, 5))]
        return "Recent results", [["", *days], *([t, *(_number(rng) for _ in days)] for t in tests)]
    if kind == 2:
        values = [[_number(rng) for _ in tests] for _ in range(rng.randint(1, 4))]
        return "Data", [tests, *values]
    states = ("ACTIVE", "HELD", "EXPIRED", "Taking")
    rows = [
        [drug, _dose(rng), rng.choice(_DIRECTIONS), rng.choice(states)]
        for drug in rng.sample(_DRUGS, count)
    ]
    return "Medications", [["Drug", "Dose", "Sig", "Status"], *rows][rng.randrange(2) :]


def _table(rng: Random) -> list[Piece]:
    title, rows = _rows(rng)
    separator = rng.choice(("  ", "   ", "     ", "\t", "\t", " | ", "|", ","))
    if separator not in "\t," and (separator.isspace() or rng.random() < 0.5):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pad = rng.choice((str.ljust, str.ljust, str.rjust))
        rows = [[pad(cell, width) for cell, width in zip(row, widths, strict=True)] for row in rows]
    frame = "|{}|" if "|" in separator and rng.random() < 0.5 else "{}"
    lines = [frame.format(separator.join(row)).rstrip() for row in rows]
    if rng.random() < 0.25:
        lines.insert(1, rng.choice("-=") * max(map(len, lines)))
    if rng.random() < 0.7:
        lines.insert(0, rng.choice((title, title.upper())) + rng.choice((":", ":", "")))
    return [Piece("", "\n".join(lines).strip(), NON_SENTENCE)]


def _form(rng: Random) -> list[Piece]:
    fields = [(label, rng.choice(_items(values))) for label, values in _FIELDS.items()]
    if rng.random() < 0.3:
        fields = [(test, f"{_number(rng)} {rng.choice(_UNITS)}") for test in _TESTS]
    per_line, cell = rng.choice((1, 1, 2, 4)), rng.choice((0, rng.randint(24, 38)))
    label_width = rng.choice((0, 0, 20)) if per_line == 1 else 0
    case, tabbed = rng.choice((str, str, str.upper)), rng.random() < 0.2
    pieces: list[Piece] = []
    for index, (label, value) in enumerate(rng.sample(fields, rng.randint(2, 8))):
        gap = "\n"
        if index % per_line:
            gap = "\t" if tabbed else " " * max(2, cell - len(pieces[-1].text))
        pieces.append(Piece(gap, f"{case(label) + ':':{label_width}} {value}".strip()))
    return pieces


def _list(rng: Random) -> list[Piece]:
    count = rng.randint(2, 7)
    header, items = rng.choice(("Problems", "PMH", "Diagnoses")), rng.sample(_PROBLEMS, count)
    if rng.random() < 0.5:
        header = rng.choice(("Medications", "Home meds", "Current Medications"))
        items = [f"{d} {_dose(rng)} {rng.choice(_DIRECTIONS)}" for d in rng.sample(_DRUGS, count)]
    marker = rng.choice(("", rng.choice(BULLETS), rng.choice(NUMBERINGS), "{}. "))
    inline = "{}" in marker and rng.random() < 0.35
    gap = rng.choice((" ", "  ")) if inline else "\n" + " " * rng.choice((0, 0, 2, 4))
    stop = rng.choice(("", "."))
    return [Piece("", rng.choice((header, header.upper())) + ":")] + [
        Piece(gap, marker.format(number) + (item if item.endswith(".") else item + stop))
        for number, item in enumerate(items, 1)
    ]


def _furniture(rng: Random) -> list[Piece]:
    rule = rng.choice(("-", "=", "_", "*", "~", "- ", "#", "=-")) * rng.randint(5, 40)
    page = f"Page {rng.randint(1, 4)} of {rng.randint(4, 9)}"
    footer = f"Printed {_date(rng)}{' ' * rng.randint(2, 30)}{page}"
    return [Piece("", rng.choice((rule.strip(), rule.strip(), page, footer)), NON_SENTENCE)]


_KINDS: tuple[Callable[[Random], list[Piece]], ...] = (_table, _form, _list, _list, _furniture)


def generate_section(rng: Random) -> list[Piece]:
    return rng.choice(_KINDS)(rng)
