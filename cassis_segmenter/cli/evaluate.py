"""`cassis-segment evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.errors import InputError, OptionError

_TITLES = {
    "sentences": "Sentence, exact span",
    "boundaries": "Sentence start",
    "non_sentences": "NonSentence, exact span",
    "non_sentence_characters": "NonSentence, characters",
    "stop": "  ends in . ! ?",
    "letter_or_digit": "  ends in a letter or digit",
    "other_mark": "  ends in another mark",
    "newline": "  ends its line",
    "same_line": "  has more on its line",
}


def evaluate(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Gold files or folders.")],
    model: Annotated[
        list[str] | None, typer.Option("--model", "-m", help="A model to score. Repeatable.")
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(help="A tool's spans, as `split --format jsonl` prints them. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Score the bundled model, another model or a tool's predictions. Two are also compared."""
    from cassis_segmenter.corpus.gold import read_gold
    from cassis_segmenter.corpus.jsonl import read_predictions
    from cassis_segmenter.evaluation.report import evaluate as make_report

    files = predictions or []
    models = model or ([] if files else [common.DEFAULT_MODEL])
    if len({*models, *map(str, files)}) != len(models) + len(files) or len(models) + len(files) > 2:
        raise OptionError("give one system to score, or two different ones to compare")
    examples = [example for path in gold for example in read_gold(path)]
    if not any(example.gold.sentences or example.gold.non_sentences for example in examples):
        raise InputError("the gold has no labelled text")
    read = {str(path): read_predictions(path, examples) for path in files}
    systems = {
        name: list(
            common.load_segmenter(name, device, window, batch_size).segment_many(
                example.text for example in examples
            )
        )
        for name in models
    }
    report = make_report(examples, systems | read)
    typer.echo(json.dumps(report, indent=2) if as_json else _table(report))


def _row(title: str, scores: dict[str, Any]) -> str:
    shown = (
        "" if key not in scores else "-" if scores[key] is None else f"{scores[key]:.2f}"
        for key in ("precision", "recall", "f1")
    )
    return f"{title:<28}" + "".join(f"{cell:>10}" for cell in (*shown, scores["gold"]))


def _table(report: dict[str, Any]) -> str:
    lines = []
    for system in report["systems"]:
        groups = system | system["recall_by_ending"] | system["recall_by_separation"]
        rows = [_row(title, groups[key]) for key, title in _TITLES.items()]
        low, high = system["sentences"]["f1_interval"]
        lines += [
            system["name"],
            " " * 28 + "".join(f"{cell:>10}" for cell in ("Precision", "Recall", "F1", "Gold")),
            rows[0],
            *rows[4:],
            *rows[1:4],
            f"Exact-span F1, 95% interval: {low:.2f} to {high:.2f}. "
            f"Documents all right: {system['documents_right']} of {report['documents']}.",
            "",
        ]
    if comparison := report.get("comparison"):
        low, high = comparison["interval"]
        p_value = comparison["p_value"]
        lines.append(
            f"First minus second: {comparison['f1_difference']:+.2f} F1, 95% interval {low:+.2f} "
            f"to {high:+.2f}, "
            + ("too few documents for a test." if p_value is None else f"p = {p_value:.3f}.")
        )
    return "\n".join(lines).rstrip()
