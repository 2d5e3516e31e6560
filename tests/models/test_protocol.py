"""The ways in which a score can flatter, each tried."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from relsim_core import Example, MaskedSource, MaxEnt, Neighbours, RelSimError, Weights, evaluate, load_dataset
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.markup import parse_tagged
from relsim_core.evaluation.protocol import prepare
from relsim_core.evaluation.significance import interval
from relsim_core.models.config import Config
from relsim_core.models.folds import example_groups
from tests import plain
from tests.models.systems import QUICK_SYSTEMS

pytestmark = pytest.mark.usefixtures("quick_encoder")


def scored(task, system, **protocol):
    return evaluate(Dataset("data", (task,)), system, **protocol)


def sentence(text, label="a", **fields):
    return replace(parse_tagged(text), label=label, **fields)


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_random_labels_on_doubled_rows_score_chance(name):
    outcomes = []
    for seed in range(8):
        source, train, _ = plain.random_task(seed, n_train=40, n_labels=2, n_nouns=60, n_terms=30)
        outcomes += scored(Task("t", tuple(train * 2)), Config(name, source=source)).outcomes
    # Three standard errors of so few runs. `benchmarks.random_labels` makes fifty.
    assert np.mean([outcome.score for outcome in outcomes]) == pytest.approx(50, abs=10)
    assert sum(interval([outcome])[0] > 50 for outcome in outcomes) <= 1


def test_the_tuning_figure_flatters_and_the_headline_does_not():
    runs = []
    for seed in range(12):
        source, train, _ = plain.random_task(seed, n_train=60, n_labels=2, n_nouns=90, n_terms=30)
        runs += scored(Task("t", tuple(train)), Neighbours(source)).runs
    tuning, headline = (np.mean([run.outcome(part).score for run in runs]) for part in ("train", None))
    assert tuning > 57 > 54 > headline


def test_weights_picked_on_the_same_examples_get_a_caveat_and_the_honest_estimate():
    source, train, _ = plain.random_task(1, n_train=60, n_nouns=90, n_terms=30)
    tuned = scored(Task("t", tuple(train)), Neighbours(source))
    picked = scored(Task("t", tuple(train)), Neighbours(source, weights=tuned.runs[0].system.setting_.weights))
    assert "too high" in picked.caveat and "too high" not in tuned.caveat
    assert picked.runs[0].honest_estimate().score == tuned.score != picked.score


def test_copies_sentences_and_documents_leave_together():
    examples = [
        sentence("The <e1>cup</e1> holds <e2>tea</e2> and milk.", document="1"),
        sentence("the <e2>cup</e2>  holds <e1>tea</e1>, and milk", document="2"),
        sentence("The <e1>cup</e1> holds tea and <e2>milk</e2>.", document="3"),
        sentence("A <e1>bee</e1> makes <e2>honey</e2>.", document="3"),
        sentence("A <e1>cow</e1> gives <e2>milk</e2>.", document="4", notes=(("Doc_ID", "farm"),)),
        sentence("A <e1>hen</e1> lays <e2>eggs</e2>.", document="5", notes=(("Doc_ID", "farm"),)),
        Example.from_pair("steel", "knife"),
        Example.from_pair("Steel", "Knife"),
        Example.from_pair("steel", "beam"),
    ]
    assert example_groups(examples).tolist() == [0, 0, 0, 0, 1, 1, 2, 2, 3]
    assert example_groups([replace(x, document="only") for x in examples[:4]]).tolist() == [0, 0, 0, 1]


@given(st.integers(0, 10**6), st.sampled_from(["random", "lexical", "document", "Topic"]))
def test_folds_score_each_example_once_and_keep_apart_what_they_promise(seed, split):
    rng = random.Random(seed)
    _, pairs, _ = plain.random_task(seed, n_train=50, n_nouns=120)
    train = [
        replace(x, document=str(rng.randrange(60)), notes=(("topic", str(n % 7 if n < 14 else "")),))
        for n, x in enumerate(pairs)
    ]
    folds = prepare(Task("t", tuple(train)), split).folds
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(50))
    for fold in folds:
        learned, tested = ([train[row] for row in rows] for rows in (fold.train, fold.test))
        assert {x.document for x in learned}.isdisjoint(x.document for x in tested)
        if split == "lexical":
            assert {noun for x in learned for noun in x.pair}.isdisjoint(noun for x in tested for noun in x.pair)
        if split == "Topic":
            assert {x.notes for x in learned} & {x.notes for x in tested} <= {(("topic", ""),)}
    backwards = prepare(Task("t", tuple(train[::-1])), split).folds
    assert [sorted(49 - fold.test) for fold in backwards] == [sorted(fold.test) for fold in folds]


def test_a_split_that_cannot_be_made_names_its_cause():
    train = tuple(Example.from_pair(f"n{n}", "knife", "ab"[n % 2]) for n in range(9))
    with pytest.raises(RelSimError, match="same nouns"):
        scored(Task("t", train), MaxEnt(), split="lexical")
    with pytest.raises(RelSimError, match="Unknown split 'topic'"):
        scored(Task("t", train), MaxEnt(), split="topic")
    assert scored(Task("t", train), MaxEnt()).other_figures() == {}


def test_training_copies_of_test_examples_are_left_out_and_counted():
    source, examples, _ = plain.random_task(2, n_train=40, n_nouns=500)
    train, test = tuple(examples[:30]), tuple(examples[30:])
    clean, leaky = (scored(Task("t", rows, test), Neighbours(source)) for rows in (train, train + test[:6]))
    assert (leaky.left_out, leaky.score, leaky.runs[0].system.train_) == (6, clean.score, train)
    assert "6 examples" in leaky.caveat and not clean.caveat
    with pytest.raises(RelSimError, match="too little to train on"):
        scored(Task("t", train, train), Neighbours(source))


def test_dev_is_scored_where_there_is_no_test_part_and_may_join_training():
    source, examples, _ = plain.random_task(2, n_train=40, n_nouns=500)
    train, dev, test = tuple(examples[:20]), tuple(examples[20:30]), tuple(examples[30:])

    def protocol(task, **options):
        result = scored(task, Neighbours(source), **options)
        return result.method, len(result.runs[0].system.train_), len(result.outcomes[0].gold)

    assert protocol(Task("t", train, test, dev=dev)) == ("test", 20, 10)
    assert protocol(Task("t", train, test, dev=dev), with_dev=True) == ("test", 30, 10)
    assert protocol(Task("t", train, dev=dev)) == ("dev", 20, 10)
    assert protocol(Task("t", train, dev=dev), with_dev=True) == ("5-fold cross-validation", 30, 30)


def test_shared_heads_score_near_chance_on_unseen_nouns(shared_data, command):
    path = shared_data / "faults/shared-heads.csv"
    report = command("evaluate", path, "--system", "maxent", "--json")
    assert report["score"] > 90 > 30 > report["unseen_nouns"]["score"]
    assert report["majority"] == 20
    lexical = command("evaluate", path, "--system", "maxent", "--split", "lexical", "--json")
    assert lexical["score"] == report["unseen_nouns"]["score"]
    assert "on unseen nouns: " in command("evaluate", path, "--system", "maxent")


def test_a_symmetric_relation_counts_in_either_order():
    labels = ["Like(e1,e2)", "Like(e2,e1)", "Part(e1,e2)", "Part(e1,e2)"]
    train = tuple(Example.from_pair(f"n{n}", labels[n % 4][:4], labels[n % 4]) for n in range(40))
    assert scored(Task("t", train, symmetric=frozenset({"Like"})), MaxEnt()).score == 100
    assert scored(Task("t", train), MaxEnt()).score < 90


def texts(examples):
    assert all(example.label is None for example in examples)
    return [example.text for example in examples]


def test_any_classifier_is_scored_on_the_same_folds():
    task = replace(load_dataset("sample-multiway").tasks[0], test=())
    pipeline = make_pipeline(FunctionTransformer(texts), CountVectorizer(), LinearSVC(random_state=0))
    result = scored(task, pipeline)
    assert (result.name, result.method) == ("LinearSVC", "5-fold cross-validation")
    assert not hasattr(pipeline[-1], "coef_") and result.to_dict()["score"] == result.score
    blank = np.array([replace(x, label=None) for x in task.train])
    for fold in prepare(task).folds:
        pipeline.fit(blank[fold.train], [task.train[row].label for row in fold.train])
        assert list(pipeline.predict(blank[fold.test])) == [result.outcomes[0].predicted[row] for row in fold.test]


def test_the_majority_baseline_is_scikit_learns():
    result = evaluate(load_dataset("sample"), DummyClassifier())
    assert result.score == result.majority


@pytest.mark.parametrize(
    ("system", "telling"),
    [
        (Neighbours(MaskedSource(), weights=Weights(0, 0, 1, 0.5, 0.5)), "paraphrases"),
        (MaxEnt(["tags", "nominals"]), "nominals"),
    ],
)
def test_the_channel_table_finds_the_channel_that_tells(system, telling):
    rows = evaluate(load_dataset("sample-multiway"), system).channel_table().frame.set_index("left out")
    assert rows["score"].idxmin() == telling and rows.loc[telling, "p"] < 0.05


def test_given_weights_on_bare_pairs_get_both_further_figures():
    source, train, _ = plain.random_task(2, n_train=40, n_nouns=500)
    ours = scored(Task("t", tuple(replace(x, document=x.id) for x in train)), Neighbours(source, weights=Weights()))
    assert set(ours.other_figures()) == {"unseen_nouns", "retuned"}
