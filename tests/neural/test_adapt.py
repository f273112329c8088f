import json
import re
import shlex
import shutil

import cassis
import pytest
import torch
from cas_tools import ROOT

from cassis_segmenter.corpus.general import general_notes
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.recipe import Recipe
from cassis_segmenter.neural.adapting import adapt
from cassis_segmenter.neural.batches import Lesson, assemble
from cassis_segmenter.neural.checkpoint import weights_of
from cassis_segmenter.neural.models import Model, build_network, new_model
from cassis_segmenter.neural.storage import load_model
from cassis_segmenter.runtime.folder import ModelConfig, find_model
from cassis_segmenter.segment.tags import to_tags
from cassis_segmenter.uima import names

CPU = torch.device("cpu")


def correct_to_a_house_rule(copies, corrected):
    """What a person would do in INCEpTION, at a site where a comma ends a sentence."""
    corrected.mkdir()
    types = cassis.load_typesystem(copies / "TypeSystem.xml")
    for path in copies.glob("*.xmi"):
        cas = cassis.load_cas_from_xmi(path, typesystem=types)
        for sentence in list(cas.select(names.DKPRO_SENTENCE)):
            begin, end = sentence.begin, sentence.end
            commas = [
                comma.end() for comma in re.compile(", +").finditer(cas.sofa_string, begin, end)
            ]
            cas.remove(sentence)
            for start, stop in zip([begin, *commas], [*commas, end], strict=True):
                cas.add(sentence.type(begin=start, end=stop))
        cas.to_xmi(corrected / path.name)


def scores(printed, title):
    return [float(cell) for cell in re.search(title + r" +\d+ +(\S+) +(\S+)", printed).groups()]


def test_the_tutorial_teaches_a_site_its_own_rule(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    for note in general_notes("dev")[40:70]:
        (tmp_path / "notes" / f"{note.id}.txt").write_text(note.text[:700], "utf-8")
    printed = {}
    for line in re.findall(r"```sh\n(.*)\n```", (ROOT / "docs/tutorial.md").read_text("utf-8")):
        _, command, *arguments = shlex.split(line)
        if command == "adapt":
            correct_to_a_house_rule(tmp_path / "to-correct", tmp_path / "corrected")
        printed[command] = cli(command, *arguments)
        assert printed[command].code == 0, printed[command].err

    assert "learn from: 16. Held out: 4." in printed["adapt"].err
    compared = cli("evaluate", "corrected", "-m", "our-model", "-m", "clinical", "--json")
    assert json.loads(compared.out)["comparison"]["f1_difference"] > 10
    assert scores(printed["adapt"].out, "General notes")[0] > 85
    assert (tmp_path / "after.html").exists()
    assert len(list(read_gold(tmp_path / "annotated"))) == 30

    # The general notes of `merge` contradict the rule, so the tutorial advises this.
    ran = cli("adapt", "corrected", "-o", "own-rules", "--method", "continue")
    before, after = scores(ran.out, "Your notes, held out")
    assert after > before + 10
    assert "no better" not in ran.err
    assert "worse on general notes" in ran.err


def test_a_stack_that_gains_nothing_is_written_with_a_warning(cli, tmp_path):
    gold = tmp_path / "gold"
    gold.mkdir()
    for number in range(2):
        (gold / f"{number}.txt").write_text(
            f"He slept for {number} hours.\nThe pain is gone now.\n"
        )
    arguments = gold, "-o", tmp_path / "model", "--general", ROOT / "corpus/notes/dev"
    ran = cli("adapt", *arguments, "--method", "stack", "--epochs", 1)
    assert ran.code == 0, ran.err
    assert "warning: the adapted model is no better" in ran.err
    assert "warning: 1 held out share passages" in ran.err
    assert "slept" not in ran.out + ran.err
    assert ModelConfig.load(tmp_path / "model").stacked == 1
    assert not list((tmp_path / "model").glob("checkpoint*"))
    assert "already holds a model" in cli("adapt", *arguments).err


def test_one_note_is_too_few_to_hold_any_out(cli, tmp_path):
    note = shutil.copy(next(ROOT.glob("corpus/notes/dev/*")), tmp_path)
    ran = cli("adapt", note, "-o", tmp_path / "model")
    assert (ran.code, "--hold-out 0" in ran.err) == (2, True)


def test_an_uncorrected_copy_beside_its_correction_is_refused(cli, tmp_path):
    (tmp_path / "corrected.marked").write_text("⟦No pain⟧ ⟦Slept well⟧", "utf-8")
    (tmp_path / "source.marked").write_text("⟦No pain Slept well⟧", "utf-8")
    ran = cli("adapt", tmp_path, "-o", tmp_path / "model")
    assert ran.code == 1
    assert "1 of its notes more than once" in ran.err


def model_of(kind, texts):
    torch.manual_seed(0)
    if kind != "pretrained":
        small = {"width": 32, "blocks": "1a", "units": 8, "vector_size": 8}
        return new_model(Recipe(encoder=kind, crf=kind == "word-sequence", **small), texts)
    words = new_model(Recipe(), texts).encoder
    encoder = {"model_type": "bert", "vocab_size": len(words), "num_hidden_layers": 1}
    encoder |= {"hidden_size": 12, "intermediate_size": 8}
    network = {"encoder": encoder, "opening": 1, "closing": 2, "layout": True}
    config = ModelConfig(architecture=kind, window_size=64, network=network)
    return Model(build_network(config), words, config)


def loss_of(model, note):
    text = model.encoder.encode(note.text)
    batch, targets = assemble([Lesson(text.window(0, 64), to_tags(text, note))])
    logits = torch.from_numpy(model.engine().tagger.score(batch))
    return torch.nn.functional.cross_entropy(logits[0], torch.from_numpy(targets[0]))


@pytest.mark.parametrize("method", ["merge", "continue", "stack"])
@pytest.mark.parametrize(
    "kind", ["builtin", "char-lstm", "char-logistic", "word-sequence", "pretrained"]
)
def test_every_method_works_for_every_encoder(kind, method):
    notes = [next(read_gold(path)) for path in sorted(ROOT.glob("corpus/notes/dev/c-*"))[:3]]
    model = model_of(kind, [note.text for note in notes])
    before, loss = weights_of(model.network), loss_of(model, notes[0])
    settings = {"method": method, "epochs": 10, "seed": 1, "device": CPU}
    adapted = adapt(model, notes[:1], notes[1:], **settings)
    assert loss_of(adapted, notes[0]) < loss
    after = weights_of(adapted.network.source if method == "stack" else adapted.network)
    assert all(map(torch.equal, before.values(), after.values())) == (method == "stack")
    build_network(adapted.config).load_state_dict(weights_of(adapted.network))


def test_a_new_stack_starts_as_good_as_its_source():
    model, texts = load_model(find_model("clinical")), [general_notes("dev")[0].text]
    expected = list(model.engine().run(texts))
    assert list(model.stacked().stacked().engine().run(texts)) == expected
