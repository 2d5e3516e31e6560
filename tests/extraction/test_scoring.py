import random

import pytest

from relsim_core.extraction.facts import fact_table
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.mistakes import mistakes
from relsim_core.extraction.records import FoundMention, FoundRelation, Sentence
from relsim_core.extraction.scoring import Curve, score_sentences

TEXT = "Ann Lee joined Acme in Rome"
ANN, ACME, ROME = FoundMention(0, 7, "Person"), FoundMention(15, 19, "Firm"), FoundMention(23, 27, "Place")


def sentence(mentions, *relations, text=TEXT):
    return Sentence(text, tuple(mentions), tuple(FoundRelation(*relation) for relation in relations))


GOLD = MarkedSentences((sentence([ANN, ACME, ROME], (0, 1, "works"), (1, 0, "no_relation")),))


@pytest.mark.parametrize(
    ("found", "kinds", "strict", "untyped"),
    [
        (sentence([ACME, ANN], (1, 0, "works")), [], 100, 100),
        (sentence([ACME, ROME]), ["missed mention"], 0, 0),
        (sentence([ANN._replace(start=4), ACME], (0, 1, "works")), ["wrong boundary"], 0, 0),
        (sentence([ANN, ACME._replace(type="Place")], (0, 1, "works")), ["wrong type"], 0, 100),
        (sentence([ANN, ACME], (0, 1, "owns")), ["wrong relation"], 0, 0),
        (sentence([ANN, ACME], (1, 0, "works")), ["wrong relation"], 0, 0),
        (sentence([ANN, ACME]), ["missed relation"], 0, 0),
        (sentence([ANN, ACME, ROME], (0, 1, "works"), (0, 2, "works")), ["extra relation"], 67, 67),
        (
            sentence([ANN, ACME, FoundMention(8, 14, "Firm")], (0, 1, "works"), (0, 2, "works")),
            ["extra mention"],
            67,
            67,
        ),
    ],
)
def test_each_kind_of_mistake_and_its_scores(found, kinds, strict, untyped):
    scores = score_sentences(GOLD, [found])
    assert (round(scores.strict.f1), round(scores.untyped.f1)) == (strict, untyped)
    assert [mistake.kind for mistake in mistakes(GOLD, [found])] == kinds


def test_a_relation_counts_once_in_whichever_order_it_may_be_put():
    gold = MarkedSentences((sentence([ANN, ACME, ROME], (0, 1, "meets"), (1, 2, "In(e1,e2)")),), "none", {"meets"}, 2)
    found = sentence([ANN, ACME, ROME], (1, 0, "meets"), (0, 1, "meets"), (2, 1, "In(e2,e1)"))
    assert score_sentences(gold, [found]).strict == (2, 2, 4)


def test_mistakes_and_the_curve_account_for_the_score():
    choose = random.Random(0)

    def some_sentence():
        starts = choose.sample(range(0, 20, 4), 4)
        mentions = [FoundMention(start, start + choose.choice([2, 2, 3]), choose.choice("XXY")) for start in starts]
        pairs = {tuple(choose.sample(range(4), 2)) for _ in range(6)}
        return sentence(mentions, *((*pair, choose.choice("ab"), choose.random()) for pair in pairs))

    gold, found = MarkedSentences(tuple(some_sentence() for _ in range(200))), [some_sentence() for _ in range(200)]
    right, given, marked = score_sentences(gold, found).strict
    made = list(mistakes(gold, found))
    assert right > 0
    assert (sum(bool(m.marked) for m in made), sum(bool(m.found) for m in made)) == (marked - right, given - right)
    assert Curve.of(gold, found, True).at(0.6) == score_sentences(gold, [s.above(0.6) for s in found]).strict


def test_facts_join_spellings_and_directions():
    def stated(text, label, confidence, modifier=0):
        first, _, last = text.split()
        mentions = [FoundMention(0, len(first)), FoundMention(len(text) - len(last), len(text))]
        return sentence(mentions, (modifier, 1 - modifier, label, confidence), text=text)

    table = fact_table(
        [
            stated("cats versus dogs", "rival", 0.9),
            stated("Sparks cause fires", "Cause(e1,e2)", 0.6),
            stated("fire from spark", "Cause(e2,e1)", 0.8),
            stated("Sparks cause fires", "Cause(e1,e2)", 0.6),
            stated("fires cause sparks", "Cause(e1,e2)", 0.5),
            stated("dogs versus cats", "rival", 0.4),
        ],
        symmetric={"rival"},
    )
    assert table.iloc[:, :5].to_numpy().tolist() == [
        ["Sparks", "Cause", "fires", 3, 0.8],
        ["cats", "rival", "dogs", 2, 0.9],
        ["fires", "Cause", "sparks", 1, 0.5],
    ]
    assert table["sentences"][0] == "fire from spark\nSparks cause fires"
    assert fact_table([]).empty
