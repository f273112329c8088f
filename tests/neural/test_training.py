import json
import shutil
from dataclasses import replace
from random import Random

import pytest
import torch
from cas_tools import NOTE, ROOT
from hypothesis import given, settings
from safetensors.torch import load_file
from strategies import assert_partition, texts
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from cassis_segmenter import Segmenter, SegmenterError
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.recipe import Recipe, Source
from cassis_segmenter.neural import training
from cassis_segmenter.neural.batches import plan_batches
from cassis_segmenter.neural.checkpoint import weights_of
from cassis_segmenter.neural.storage import load_network
from cassis_segmenter.neural.tagger import TorchTagger
from cassis_segmenter.neural.vectors import load_vectors
from cassis_segmenter.runtime.folder import ModelConfig
from cassis_segmenter.segment.pieces import PieceEncoder
from cassis_segmenter.segment.words import WordEncoder
from cassis_segmenter.segmenter import load_engine

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gold")
    for path in sorted((ROOT / "corpus/notes/train").glob("c-0*")):
        shutil.copy(path, folder)
    return folder


def test_the_command_makes_a_model_that_has_learnt(cli, gold, tmp_path):
    recipe, model = tmp_path / "recipe.toml", tmp_path / "model"
    recipe.write_text('format_version = 1\nwidth = 32\nblocks = "1a"\nbatch_rows = 256')
    ran = cli("train", gold, "--dev", gold, "-o", model, "--recipe", recipe, "--epochs", 8)
    assert ran.code == 0, ran.err
    assert "Epoch 8/8" in ran.err
    assert sorted(path.name for path in model.iterdir()) == [
        "config.json",
        "model.onnx",
        "model.safetensors",
        "vocabulary.json",
    ]
    assert str(ROOT).encode() not in (model / "model.onnx").read_bytes()
    report = json.loads(cli("evaluate", gold, "-m", model, "--json").out)
    assert report["systems"][0]["sentences"]["f1"] > 50
    assert "already holds a model" in cli("train", gold, "-o", model).err


def test_an_interrupted_run_ends_with_the_same_weights(gold, tmp_path, monkeypatch):
    raw = tmp_path / "raw.jsonl"
    raw.write_text(json.dumps({"text": NOTE}))
    sources = Source(path=str(gold), augment="notes"), Source(path=str(raw), self_train=True)
    recipe = Recipe(
        train=sources, epochs=2, width=32, blocks="1af", cloze=0.1, batch_rows=512, generated=3
    )
    saved = []
    monkeypatch.setattr(training, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(
        training, "save_model", lambda _, made: saved.append(weights_of(made.network))
    )

    def interrupt(now):
        if (now.epoch, now.step) == (2, 3):
            raise KeyboardInterrupt

    training.train(recipe, tmp_path / "whole", CPU, lambda _: None)
    with pytest.raises(KeyboardInterrupt):
        training.train(recipe, tmp_path / "cut", CPU, interrupt)
    with pytest.raises(SegmenterError, match="other settings"):
        training.train(replace(recipe, seed=1), tmp_path / "cut", CPU, interrupt)
    steps = []
    training.train(recipe, tmp_path / "cut", CPU, steps.append)
    assert (steps[0].epoch, steps[0].step) == (2, 4)
    torch.testing.assert_close(*saved, rtol=0, atol=0)


def test_the_papers_windows_start_at_every_sentence(gold):
    example = next(read_gold(gold))
    batches = plan_batches([example], WordEncoder([]), 192, "sentence", 999, Random(0))
    starts = {window.text.begins[window.start] for batch in batches for window, _ in batch}
    assert starts >= {span.begin for span in example.gold.sentences}


def tokenizer_like(kind):
    """A small tokenizer of BERT's kind, which drops line breaks, or of RoBERTa's."""
    special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
    if kind == "bert":
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(special_tokens=special)
    else:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(special_tokens=special, initial_alphabet=alphabet)
    tokenizer.train_from_iterator([NOTE, '." a b'], trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return tokenizer


@pytest.fixture(scope="module", params=["bert", "roberta"])
def pieces(request):
    return PieceEncoder(tokenizer_like(request.param))


def test_pieces_show_line_breaks_and_treat_special_tokens_as_text(pieces):
    def ids(text):
        return pieces.encode(text).ids[:, 0].tolist()

    assert ids("a\r\nb") == ids("a\nb") != ids("a b")
    assert 2 not in ids("a [SEP] b")


@settings(max_examples=50)
@given(text=texts)
def test_piece_units_hold_every_non_blank_character(pieces, text):
    encoded = pieces.encode(text)
    units = [text[begin:end] for begin, end in zip(encoded.begins, encoded.ends, strict=True)]
    assert "".join("".join(units).split()) == "".join(text.split())
    assert (encoded.offsets[1:] > encoded.offsets[:-1]).all()
    assert encoded.offsets[-1] == len(encoded.ids) == len(encoded.layout)


def save_small_encoder(kind, source):
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    tokenizer = tokenizer_like(kind)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(source)
    config = AutoConfig.for_model(
        kind,
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=66,
    )
    AutoModel.from_config(config).save_pretrained(source)


def test_word_vectors_come_from_an_encoders_embeddings(tmp_path):
    save_small_encoder("bert", tmp_path)
    table = load_file(tmp_path / "model.safetensors")["embeddings.word_embeddings.weight"]
    known = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).get_vocab()
    pieces = [known[word] for word in ("cough", "week", "rest")]
    words, vectors = load_vectors(str(tmp_path), ["Rest, week"], 999, 16)
    ours = torch.pdist(vectors[words.encode("cough week rest").ids[:, 0]])
    theirs = torch.pdist(table[pieces])  # all 16 axes keep the distances, up to one scale
    torch.testing.assert_close(ours / ours[0], theirs / theirs[0])
    assert load_vectors(str(tmp_path), ["Rest"], 0, 4)[1].shape == (2, 4)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_training_from_a_hugging_face_encoder(gold, tmp_path, kind):
    source, model = tmp_path / "encoder", tmp_path / "model"
    save_small_encoder(kind, source)
    recipe = Recipe(
        train=(Source(path=str(gold)),),
        encoder=str(source),
        epochs=1,
        layout=kind == "bert",
        frozen_layers=int(kind == "roberta"),
    )
    training.train(recipe, model, CPU, lambda _: None)

    before, after = load_file(source / "model.safetensors"), load_file(model / "model.safetensors")
    name = "encoder.layer.{}.output.dense.weight".format
    assert torch.equal(before[name(0)], after["encoder." + name(0)]) == (kind == "roberta")
    assert not torch.equal(before[name(1)], after["encoder." + name(1)])
    shutil.rmtree(source)
    samples = [NOTE * 3, "a", "😀" * 80]
    found = list(Segmenter.load(model, device="cpu").segment_many(samples))
    for text, each in zip(samples, found, strict=True):
        assert_partition(text, each)
    tagger = TorchTagger.for_inference(load_network(model, ModelConfig.load(model)), CPU)
    in_torch = load_engine(model, device="cpu", window="stride", batch_size=1, tagger=tagger)
    assert list(in_torch.run(samples)) == found


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_mixed_precision_training_learns(gold, tmp_path):
    recipe = Recipe(train=(Source(path=str(gold)),), epochs=8, batch_rows=256)
    progress = []
    training.train(recipe, tmp_path, torch.device("cuda"), progress.append)
    assert progress[-1].loss < progress[0].loss / 4
