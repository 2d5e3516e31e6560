import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

from relsim_core import MaskedSource, RelSimError, SentenceSource, inspect, load_dataset
from relsim_core.cli import app
from relsim_core.data.dataset import Example
from relsim_core.data.markup import parse_tagged
from relsim_core.encoder.language_model import load_language_model
from relsim_core.mining import frames, masked, sentence, vector_cache
from relsim_core.mining.connecting import connecting_words
from relsim_core.mining.evidence import CHANNELS, SEEN, nouns_of
from relsim_core.mining.fills import word_classes
from relsim_core.mining.locating import located
from relsim_core.mining.senses import mine_examples
from relsim_core.mining.window import window_of
from relsim_core.text.word_classes import FUNCTION_WORDS


@pytest.fixture
def no_model(monkeypatch):
    for module in (masked, sentence):
        monkeypatch.setattr(module, "load_language_model", None)


def reverse(example):
    return replace(example, modifier_span=example.head_span, head_span=example.modifier_span)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The <e1>loss</e1> was caused by a <e2>failure</e2>.", {"V:be caused by", "V:be caused", "P:by"}),
        ("The <e1>guy</e1> who always makes good <e2>coffee</e2> left.", {"V:make"}),
        ("The <e1>guy</e1> does not make <e2>coffee</e2>.", {"V:not make"}),
        ("She poured the <e1>water</e1> into a <e2>glass</e2>.", {"P:into", "V:pour … into"}),
        ("The <e1>lobe</e1> is part of the <e2>brain</e2>.", {"V:be", "P:part of", "P:of"}),
        ("The <e1>car</e1>'s old <e2>engine</e2> died.", {"P:'s"}),
        ("Both <e1>cats</e1> and <e2>dogs</e2> came.", {"C:and"}),
        ("The <e1>door</e1> <e2>knob</e2> broke.", {"P:compound"}),
    ],
)
def test_connecting_words(text, terms):
    assert set(connecting_words(window_of(parse_tagged(text)))) == {term + SEEN for term in terms}


def test_a_window_is_short_whatever_the_sentence():
    filler = " very" * 5000
    example = parse_tagged(f"A{filler} <e1>cat</e1> saw{filler} a\n\n<e2>dog</e2>, {filler}.")
    window = window_of(example)
    assert window == window_of(reverse(example))
    assert (window.first, window.second) == (" cat", " dog")
    assert len("".join(window).split()) < 30


def test_the_sentence_chooses_the_sense():
    def leading(head, text):
        return set(islice(inspect("bass", head, sentence=text)["modifier"]["hypernyms"], 3))

    assert "fish" in leading("lake", "He caught a bass in the lake.") - leading("band", "She plays bass in a band.")
    assert "instrument" in leading("band", "She plays bass in a band.")


def test_the_gaps_are_read_where_the_whole_model_reads_them():
    model, example = load_language_model(), parse_tagged("The <e2>guy</e2> makes <e1>coffee</e1> here.")
    frame = " (or <mask> or similar <mask>)"
    prompt = f"The guy{frame} makes coffee{frame} here. The guy <mask> the coffee. The coffee <mask> the guy."
    ids = model.tokenizer(prompt, return_tensors="pt")["input_ids"]
    links = word_classes(model)["link"]
    tokens = [model.tokenizer(f" {word}", add_special_tokens=False)["input_ids"][0] for word in links.terms]
    logits = model.network(ids.to(model.network.device)).logits[0, ids[0] == model.tokenizer.mask_token_id]
    guy, coffee = frames.window_states(model, [window_of(example)])
    gaps = [
        guy["cohyponyms"],
        guy["hypernyms"],
        coffee["cohyponyms"],
        coffee["hypernyms"],
        guy["verbs"],
        coffee["verbs"],
    ]
    expected = logits[:, tokens].float().softmax(1).cpu().numpy()
    assert links.distribution(np.concatenate(gaps), 1) == pytest.approx(expected, abs=0.04)


def test_a_pair_and_its_reverse_share_a_pass_and_mirror_each_other(monkeypatch):
    example = parse_tagged("The <e2>guy</e2> says <mask> and </s> about <e1>coffee</e1>.")
    nested = Example("", "The coffee guy left.", (4, 14), (4, 10))
    clozes, read = [], frames.cloze_states
    monkeypatch.setattr(frames, "cloze_states", lambda model, some: clozes.extend(some) or read(model, some))
    evidence = SentenceSource().evidence([example, reverse(example), nested])
    assert [cloze.ids.count(load_language_model().tokenizer.mask_token_id) for cloze in clozes] == [6, 6]
    ours, theirs = ([evidence.vector(channel, x) for channel in CHANNELS] for x in (example, reverse(example)))
    assert ours[:4] == theirs[2:4] + theirs[:2]
    assert ours[4] == {term[1:] if term[0] == "R" else f"R{term}": count for term, count in theirs[4].items()}
    assert all(evidence.vector(channel, nested) for channel in CHANNELS)
    vector_cache._open.cache_clear()
    assert SentenceSource().evidence([example]).vector(CHANNELS[0], example) == ours[0]
    assert len(clozes) == 2


def test_what_ships_is_what_the_code_gives_today():
    example = load_dataset("sample").examples[0]
    shipped = SentenceSource().evidence([example])
    fresh = mine_examples(load_language_model(), [example], *MaskedSource().noun_evidence(nouns_of([example])))
    for channel in CHANNELS:
        top = dict(islice(shipped.vector(channel, example).items(), 4))
        row = fresh[channel.kind][shipped.key(channel, example)]
        # bfloat16 and float32 differ by a few percent.
        assert {term: row[term] for term in top} == pytest.approx(top, rel=0.2)


def test_the_samples_and_benchmarks_need_no_model_and_have_whole_words(shared_data, no_model):
    names = ["sample", "sample-multiway", shared_data / "semeval2007", shared_data / "semeval2010"]
    examples = [example for name in names for example in load_dataset(name).examples]
    evidence = SentenceSource().evidence(examples)
    nouns = {*evidence.hypernyms.terms, *evidence.cohyponyms.terms}
    assert not nouns & FUNCTION_WORDS
    assert all(len(noun) > 2 and noun.isalpha() and noun.islower() for noun in nouns)
    for example in examples[::20]:
        assert all(set(example.pair).isdisjoint(evidence.vector(channel, example)) for channel in CHANNELS)


def test_a_bare_pair_gets_the_general_evidence(no_model):
    assert inspect("coffee", "guy") == inspect("coffee", "guy", MaskedSource())


def test_inspect_says_what_the_sentence_changed(no_model):
    example = load_dataset("sample").examples[0]
    arguments = ["inspect", example.modifier, example.head, "--sentence", example.text]
    report = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    change = report["modifier"]["changes"]["hypernyms"]
    assert change["general"] == inspect(example.modifier, example.head)["modifier"]["hypernyms"]
    ranks = [list(counts).index(change["raised"][0]) for counts in (report["modifier"]["hypernyms"], change["general"])]
    assert ranks[0] < ranks[1]
    assert f"Lowered by the sentence: {change['lowered'][0]}" in CliRunner().invoke(app, arguments).stdout
    assert "bare nouns" in CliRunner().invoke(app, [*arguments, "--source", "model"]).stderr


def test_a_noun_that_the_model_lacks_is_named():
    source = MaskedSource()
    assert [source.knows(noun) for noun in ("artesunate", "coffee", "otter")] == [False, True, True]


@pytest.mark.parametrize(
    ("nouns", "text", "spans"),
    [
        (("coffee", "guy"), "Coffee? Then the guys make coffee.", ((27, 33), (17, 21))),
        (("olive oil", "oil"), "Olive  oil is an oil.", ((0, 10), (17, 20))),
        (("dog", "dog"), "A dog bit a dog.", ((2, 5), (12, 15))),
        (("tea", "pot"), "Tea? The <e1>pot</e1> has <e2>tea</e2>.", ((17, 20), (9, 12))),
    ],
)
def test_nouns_are_found_in_a_typed_sentence(nouns, text, spans):
    example = located(*nouns, text)
    assert (example.modifier_span, example.head_span) == spans


@pytest.mark.parametrize(
    ("head", "text", "message"),
    [
        ("guy", "The teapot fell on the guy.", "does not have “tea”"),
        ("tea", "I like tea.", "only once"),
        ("guy", "The <e1>cat</e1> saw a <e2>guy</e2> with tea.", "marks “cat”"),
        ("guy", "tea guy " * 300, "at most"),
    ],
)
def test_a_sentence_without_the_nouns_is_refused(head, text, message):
    with pytest.raises(RelSimError, match=message):
        inspect("tea", head, sentence=text)
