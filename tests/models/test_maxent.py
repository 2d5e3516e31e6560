from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from relsim_core.data.dataset import Example
from relsim_core.data.markup import parse_tagged
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.evaluation.runs import Run
from relsim_core.grammar.tree import Tree
from relsim_core.models.maxent import system as maxent
from relsim_core.models.maxent.features import PAPER_GROUPS, features, parse_examples
from relsim_core.models.maxent.system import PRIOR_WIDTH, MaxEnt
from relsim_core.papers import jamison_trials
from relsim_core.papers.jamison import jamison_tables
from relsim_core.workspace.loading import load_dataset

CRAYOLA = parse_tagged("The Crayola <e1>box</e1> contained two <e2>pencils</e2>.")


@pytest.fixture
def task():
    return load_dataset("sample-multiway").tasks[0]


def features_of(example):
    return features(parse_examples([example])[0])


def test_the_papers_table_2():
    (parsed,) = parse_examples([CRAYOLA])
    assert parsed.tree.tags[2:] == ("NN", "VBD", "CD", "NNS", ".")
    theirs = Tree(parsed.tree.words, ("DT", "JJ", *parsed.tree.tags[2:]), (), (0, 0, 0, 6, 1, 0, 0))
    found = features(replace(parsed, tree=theirs))
    assert {group: set(found[group]) for group in PAPER_GROUPS} == {
        "surrounding": {"the-dt", "crayola-jj", "contain-vbd", "two-cd", "pencil-nns", "box-nn"},
        "between": {"contained", "two", "contained∧two"},
        "open-class": {"crayola-jj", "box-nn", "contain-vbd", "pencil-nns"},
        "tags": {"vbd", "cd", "vbd∧cd"},
        "clusters": {"vbd6", "cd1", "vbd6∧cd1"},
    }


def test_the_window_is_seven_words():
    before = " ".join(f"w{n}" for n in range(9, 0, -1))
    found = features_of(parse_tagged(f"{before} <e1>cup</e1> <e2>handle</e2>"))["surrounding"]
    assert {name.split("-")[0] for name in found} == {"cup", "handle", *(f"w{n}" for n in range(1, 8))}


def test_the_order_of_the_arguments_shows():
    found = features_of(replace(CRAYOLA, modifier_span=CRAYOLA.head_span, head_span=CRAYOLA.modifier_span))
    assert "← contained∧two" in found["between"] and "modifier is pencil" in found["nominals"]


@pytest.mark.parametrize("binary", [False, True])
def test_probabilities_agree_with_a_plain_pipeline(task, binary):
    labels = [str(e.label < "E") if binary else e.label for e in task.train]

    def rows(examples):
        found = map(features, parse_examples(examples))
        return [{f"{g}: {name}": PRIOR_WIDTH[g] for g in row for name in row[g]} for row in found]

    vectorizer = DictVectorizer(sparse=False)
    train = vectorizer.fit_transform(rows(task.train))
    kept = (train > 0).sum(axis=0) >= 2
    plain = LogisticRegression(tol=1e-6, max_iter=1000).fit(train[:, kept], labels)
    system = MaxEnt(metric=Metric("accuracy")).fit(task.train, labels)
    assert set(system.feature_names_) == set(vectorizer.get_feature_names_out()[kept])
    expected = plain.predict_proba(vectorizer.transform(rows(task.test))[:, kept])
    np.testing.assert_allclose(system.predict_proba(task.test), expected, atol=0.02)


def test_explanations_add_up_to_the_predictions(task):
    system = MaxEnt().fit(task.train)
    for targets, predictions in ((task.test[:9], system.classify(task.test)), (range(9), system.held_out())):
        for row, target in enumerate(targets):
            why = system.explain(target)
            assert (why.label, why.confidence) == (predictions.labels[row], pytest.approx(predictions.confidence[row]))
            assert why.bias + why.contributions.sum() == pytest.approx(why.score)
            assert len(why.features) == len(why.contributions) > 0


def test_held_out_equals_refitting_without_the_fold(task):
    system = MaxEnt().fit([*task.train, task.train[0]])
    fold = next(fold for fold in system.folds_ if 0 in fold.test)
    assert len(task.train) in fold.test
    inside = np.isin(np.arange(len(system.train_)), fold.test)
    others = MaxEnt().fit([e for e, held in zip(system.train_, inside, strict=True) if not held])
    refitted = others.predict([e for e, held in zip(system.train_, inside, strict=True) if held])
    assert list(np.array(system.held_out().labels)[inside]) == list(refitted)


def test_row_order_changes_nothing(task):
    forwards, backwards = (MaxEnt().fit(rows).held_out() for rows in (task.train, task.train[::-1]))
    assert np.array_equal(forwards.probabilities, backwards.probabilities[::-1])


def test_pairs_without_sentences_and_a_label_with_one_example():
    train = [Example.from_pair(x, y, "made of") for x, y in [("steel", "knife"), ("steel", "beam"), ("oak", "beam")]]
    train += [Example.from_pair(x, y, "time") for x, y in [("night", "bus"), ("night", "owl"), ("noon", "bus")]]
    system = MaxEnt().fit([*train, Example.from_pair("virus", "flu", "cause")])
    pairs = [Example.from_pair("steel", "door"), Example.from_pair("night", "shift")]
    assert list(system.predict(pairs)) == ["made of", "time"]
    assert system.held_out().labels[-1] != "cause"


def test_two_examples_that_share_nothing():
    train = [Example.from_pair("ab", "cd", "x"), Example.from_pair("ef", "gh", "y")]
    system = MaxEnt(min_count=2).fit(train)
    assert system.held_out().labels == ["y", "x"]
    assert system.explain(CRAYOLA).confidence == 0.5 and system.embed(train).shape[0] == 2


def test_an_example_is_nearest_to_itself(task):
    rows = MaxEnt().fit(task.train).embed(task.train[:20])
    nearness = (rows @ rows.T).toarray()
    assert list(nearness.argmax(axis=1)) == list(range(20)) and nearness.diagonal() == pytest.approx(1, abs=1e-5)


def test_groups_can_be_switched_off(task):
    assert {name.split(":")[0] for name in MaxEnt(["tags"]).fit(task.train).feature_names_} == {"tags"}
    with pytest.raises(RelSimError, match="surrounding, between"):
        MaxEnt(["words"]).fit(task.train)


def test_a_fit_is_cached_by_its_input(task, monkeypatch):
    monkeypatch.setattr(maxent, "_SLOW_TO_FIT", 0)
    first = MaxEnt().fit(task.train).predict_proba(task.test)
    assert not np.allclose(MaxEnt(variance=3).fit(task.train).predict_proba(task.test), first)
    monkeypatch.setattr(maxent, "_solve", lambda *_: pytest.fail("fitted again"))
    assert np.array_equal(MaxEnt().fit(task.train).predict_proba(task.test), first)


@pytest.mark.parametrize("with_published", [False, True])
def test_the_tables_hold_the_systems_scores_and_are_cached(task, with_published, monkeypatch):
    tables = {table.name: table for table in jamison_tables(task, with_published=with_published)}
    score = Run(task, MaxEnt(["between", "tags"]).fit(task.train)).outcome().score
    assert tables["paper-b-table-9"].frame["+POS"].iloc[-1] == pytest.approx(score)
    assert ("66.42" in tables["paper-b-table-3"].to_text()) == with_published
    monkeypatch.setattr(jamison_trials, "Run", None)
    again = jamison_tables(task, with_published=with_published)
    assert [table.to_latex() for table in again] == [table.to_latex() for table in tables.values()]


def test_semeval_2010_passes_the_paper(shared_data):
    task = load_dataset(shared_data / "semeval2010").tasks[0]
    assert Run(task, MaxEnt().fit(task.train)).outcome().score > 66.42
