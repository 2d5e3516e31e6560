"""Context features from tiny models with random weights, whose words are single letters."""

import string
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

from relsim_core.data.dataset import Example
from relsim_core.encoder import context_encoder
from relsim_core.encoder.context import context_features, context_vectors, count_unencoded
from relsim_core.encoder.context_encoder import PARTS
from relsim_core.encoder.context_prompt import Prompter
from relsim_core.encoder.language_model import load_language_model
from relsim_core.errors import RelSimError

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "mask", *".[]", *string.ascii_lowercase]
SHAPE = {"vocab_size": len(WORDS), "hidden_size": 16, "num_hidden_layers": 6, "num_attention_heads": 2}
CONFIGS = {
    "bert": transformers.BertConfig(intermediate_size=32, **SHAPE),
    "distilbert": transformers.DistilBertConfig(hidden_dim=32, **SHAPE),
    "albert": transformers.AlbertConfig(intermediate_size=32, embedding_size=8, **SHAPE),
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    torch.manual_seed(0)
    folders = {name: tmp_path_factory.mktemp(name) for name in CONFIGS}
    for name, folder in folders.items():
        transformers.AutoModelForMaskedLM.from_config(CONFIGS[name]).save_pretrained(folder)
        transformers.BertTokenizer(vocab={word: i for i, word in enumerate(WORDS)}).save_pretrained(folder)
    return {name: str(folder) for name, folder in folders.items()}


@pytest.fixture
def model(models):
    return models["bert"]


def marked(text, modifier="x", head="y"):
    spans = [(text.index(word), text.index(word) + len(word)) for word in (modifier, head)]
    return Example("7", text, *spans)


def read(model, example):
    """The prompt as text, and the text of each pooled stretch."""
    tokenizer = load_language_model(model).tokenizer
    prompt = Prompter(tokenizer, 510).prompt(example)
    tokens = tokenizer.convert_ids_to_tokens(prompt.ids)
    return " ".join(tokens), {name: " ".join(tokens[i] for i in where) for name, where in prompt.positions.items()}


SENTENCES = [marked(f"{'a ' * n}x {letter} y.") for n, letter in enumerate("bcdefgij")]


def test_the_prompt_follows_the_relation_not_the_word_order(model):
    text, parts = read(model, marked("a y b c x"))
    assert text == "[CLS] a y b c x . the x [MASK] [MASK] the y . the y [MASK] [MASK] the x . [SEP]"
    assert parts == {"modifier": "x", "head": "y", "between": "b c", "forward": "[MASK]", "backward": "[MASK]"}


def test_a_long_text_is_windowed_around_whole_arguments(model):
    modifier, head = "x " * 60 + "z", "y " * 60 + "w"
    text, parts = read(
        model, marked(f"{'a ' * 9999}{modifier} {'b ' * 9999}{'c ' * 9999}{head}{' d' * 9999}", modifier, head)
    )
    assert (parts["modifier"], parts["head"]) == (modifier, head)
    assert text.startswith(f"[CLS] {'a ' * 6}{modifier} {'b ' * 48}{'c ' * 48}{head}{' d' * 6} . the")


def test_an_argument_that_cannot_fit_is_refused(model):
    modifier = "x " * 600 + "z"
    with pytest.raises(RelSimError, match="'7' is too long"):
        context_features([marked(f"{modifier} y", modifier)], model)


def test_nested_and_adjacent_arguments_and_bare_pairs(model):
    assert read(model, marked("a x y b", "x y", "y"))[1].items() >= {("modifier", "x y"), ("head", "y")}
    assert read(model, marked("x y"))[1]["between"] == ""
    text, parts = read(model, Example.from_pair("x z", "y"))
    assert text.startswith("[CLS] the x z [MASK]")
    assert (parts["modifier"], parts["head"]) == ("x z", "y")
    assert np.isfinite(context_features([marked("x y"), Example.from_pair("x", "y")], model)).all()


def test_a_special_token_in_the_text_stays_text(model):
    assert read(model, marked("x [MASK] y"))[1]["between"] == "[ mask ]"


@pytest.mark.parametrize("name", CONFIGS)
def test_batched_features_match_one_plain_pass_each(models, name):
    features, lm = context_features(SENTENCES, models[name]), load_language_model(models[name])
    for example, found in zip(SENTENCES, features, strict=True):
        prompt = Prompter(lm.tokenizer, 510).prompt(example)
        ids = torch.tensor([prompt.ids], device=lm.network.device)
        states = torch.cat(lm.network.base_model(input_ids=ids, output_hidden_states=True).hidden_states).float().cpu()
        assert len(states) == 7, "skipping the top layers must leave the shared model whole"
        expected = [
            states[list(part.layers(6))][:, prompt.positions[part.tokens]].mean((0, 1)) for part in PARTS.values()
        ]
        np.testing.assert_allclose(found, np.stack(expected), atol=0.06)


def test_an_interrupted_run_resumes(model, monkeypatch):
    monkeypatch.setattr(context_encoder, "_CPU_BATCH_TOKENS", 1)
    monkeypatch.setattr(context_encoder, "_GPU_BATCH_TOKENS", 1)

    def stop(stage, done, total):
        if done == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        context_features(SENTENCES, model, stop)
    assert count_unencoded(SENTENCES, model) == 5
    reports = []
    context_features(SENTENCES * 2, model, lambda stage, done, total: reports.append((done, total)))
    assert reports == [(done, 5) for done in range(6)]


def test_cached_features_need_no_model_and_belong_to_one(models, model, monkeypatch):
    expected = context_features(SENTENCES, model)
    monkeypatch.delattr(context_encoder, "load_language_model")
    np.testing.assert_array_equal(context_features(SENTENCES[::-1], model), expected[::-1])
    assert count_unencoded(SENTENCES, models["albert"]) == len(SENTENCES)


def test_threads_agree(model):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda start: context_features(SENTENCES[start:], model), range(4)))
    for start, features in enumerate(results):
        np.testing.assert_array_equal(features, results[0][start:])


def test_a_damaged_cache_is_named(model, home):
    context_features(SENTENCES, model)
    (path,) = (home / "cache/context").iterdir()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(RelSimError, match="delete that file"):
        context_features(SENTENCES, model)


@pytest.mark.parametrize("reference", [None, SENTENCES[:5]])
def test_vectors_have_unit_length_whatever_their_company(model, reference):
    vectors = context_vectors(SENTENCES, model, reference=reference)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(context_vectors(SENTENCES[6:7], model, reference=reference), vectors[6:7])
    assert len(context_vectors([], model, reference=reference)) == 0
