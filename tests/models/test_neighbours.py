import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.folds import example_groups, group_folds, lexical_folds
from relsim_core.models.measures import MEASURES
from relsim_core.models.neighbours import shortlist, space
from relsim_core.models.neighbours.pruning import Candidates, prune
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.models.neighbours.tuning import TUNED_KS, best_weights
from relsim_core.models.neighbours.voting import LabelledCandidates
from relsim_core.models.neighbours.weights import Setting, Weights, grid
from relsim_core.workspace.loading import load_dataset
from tests import plain


@st.composite
def any_weights(draw):
    hundredths = st.integers(0, 100) | st.sampled_from([0, 50, 100])
    (low, high), hyp = sorted([draw(hundredths), draw(hundredths)]), draw(hundredths)
    return Weights(low / 100, (high - low) / 100, (100 - high) / 100, hyp / 100, (100 - hyp) / 100)


@pytest.mark.parametrize("measure", MEASURES)
def test_each_measure_agrees_with_the_plain_one(measure):
    source, train, test = plain.random_task(1, n_train=20, n_test=40, n_nouns=25, n_terms=30)
    fitted = Neighbours(source, measure, Weights()).fit(train).space_
    fast = fitted.similarities(fitted.encode(test, False), slice(0, len(test))).transpose(1, 2, 0)
    expected = np.array([plain.channel_similarities(source, measure, train, example) for example in test])
    assert 0.3 < (expected > 0).mean() < 0.9
    assert np.abs(fast - expected).max() <= 1


@given(st.integers(0, 10**6), st.sampled_from(list(MEASURES)), any_weights(), st.integers(1, 25), st.booleans())
def test_pruned_results_equal_brute_force_in_any_row_order(seed, measure, weights, k, weighted):
    source, train, test = plain.random_task(seed, n_train=18, n_test=5)
    labels = [example.label for example in train]

    def brute_force(example, leave_out=()):
        similarities = plain.channel_similarities(source, measure, train, example)
        return plain.classify(similarities, labels, weights, k, weighted, leave_out)

    shuffled = random.Random(seed).sample(train, len(train))
    system = Neighbours(source, measure, weights, k, weighted).fit(shuffled)
    assert system.classify(test).labels == [brute_force(example) for example in test]
    held_out = system.held_out().labels
    assert held_out == [brute_force(example, plain.copies(train, example)) for example in shuffled]
    assert [system.explain(i).label for i in range(3)] == held_out[:3]


@given(st.integers(0, 10**6), any_weights(), st.integers(1, 25), st.booleans(), st.sampled_from([0, 0.3, 1]))
def test_pruning_many_examples_changes_no_vote(seed, weights, k, weighted, context):
    rng = np.random.default_rng(seed)
    channels, queries, size = 6 if context else 5, 12, 400
    similarities = (rng.integers(0, 12, (1, queries, size)) + rng.integers(-4, 4, (channels, queries, size))).clip(0)
    similarities = (similarities * (rng.random((channels, queries, 1)) > 0.15)).astype(np.int32)
    positions = np.tile(np.arange(size, dtype=np.int32), queries)
    everything = Candidates(np.arange(queries + 1) * size, positions, similarities.reshape(channels, -1))
    pruned, targets = prune(similarities, k), rng.permutation(size) % 4
    assert len(pruned.positions) < len(positions)
    coefficients = Setting(weights, context=context).coefficients()
    whole, kept = (
        LabelledCandidates(c, targets, np.full((queries, 4), 100)).tally(coefficients, k, weighted)
        for c in (everything, pruned)
    )
    assert np.array_equal(whole.votes, kept.votes)


@pytest.mark.parametrize(("k", "metric"), [(1, Metric("accuracy")), (3, Metric("macro-f1", "L0"))])
def test_the_tuner_agrees_with_the_plain_one(k, metric):
    source, train, _ = plain.random_task(5, n_train=11)
    labels = [example.label for example in train]
    rows = [plain.channel_similarities(source, "dice-tfidf", train, example) for example in train]
    expected = [
        metric.score(
            labels,
            [
                plain.classify(row, labels, weights, k, leave_out=plain.copies(train, train[i]))
                for i, row in enumerate(rows)
            ],
        )
        for weights in grid()
    ]
    system = Neighbours(source, "dice-tfidf", k=k, metric=metric).fit(train)
    assert len(set(grid())) == 726
    assert system.grid_scores() == pytest.approx(expected)
    assert expected[grid().index(system.setting_.weights)] == max(expected) > min(expected)


def test_of_tied_grid_points_a_plateau_beats_a_spike():
    spike, middle = Weights.from_tenths(0, 0, 0), Weights.from_tenths(5, 3, 5)
    scores = np.array(
        [80.0 if w == spike or max(abs(np.subtract(w.tenths, middle.tenths))) <= 1 else 50 for w in grid()]
    )
    assert max(abs(np.subtract(best_weights(scores).tenths, middle.tenths))) <= 1
    assert best_weights(scores, lambda weights: weights.w_hyp == 0) == spike


@pytest.mark.parametrize("seed", range(10))
def test_tuned_settings_do_not_depend_on_row_order(seed):
    source, train, _ = plain.random_task(seed)
    assert Neighbours(source).fit(train).setting_ == Neighbours(source).fit(train[::-1]).setting_


def test_tuning_the_vote_finds_the_best_of_all_grids():
    train = load_dataset("sample").task("Theme-Tool").train
    one, many = Neighbours(MaskedSource()).fit(train), Neighbours(MaskedSource(), tune_vote=True).fit(train)
    best = max(one.at(Setting(k=k, weighted=w)).grid_scores().max() for k in TUNED_KS for w in (False, True))
    assert many.rescore() == best > one.rescore()


def test_no_evidence_goes_to_the_most_frequent_label():
    train = [Example.from_pair("a", f"b{n}", label) for n, label in enumerate("xyy")]
    system = Neighbours(plain.DictSource({}, {}, {})).fit(train)
    assert system.classify([Example.from_pair("c", "d")]).labels == ["y"]
    # Leaving out a y levels the counts, and the alphabet decides.
    assert system.held_out().labels == ["y", "x", "x"]


@pytest.mark.parametrize("measure", MEASURES)
def test_shared_terms_add_up_to_the_similarity(measure):
    source, train, test = plain.random_task(2, n_terms=10)
    system = Neighbours(source, measure, Weights()).fit(train)
    near = system.neighbourhood(test[0])
    for position in near.order[:5]:
        shares = [sum(terms.values()) for terms in system.shared_terms(near, position)]
        assert shares == pytest.approx(near.parts[:, position], abs=1e-6)
    assert system.nearest(test[:1]).similarities[0] == pytest.approx(near.similarities[near.order[:5]])


def test_stored_similarities_are_reused_but_never_for_other_vectors(monkeypatch, home):
    monkeypatch.setattr(space, "_WORTH_STORING", 0)
    source, train, _ = plain.random_task(4, n_train=100)
    first = Neighbours(source).fit(train).grid_scores()
    Neighbours(replace(source, paraphrases={})).fit(train)
    assert len(list(home.glob("cache/similarities/*.npz"))) == 2
    monkeypatch.setattr(space, "prune", None)
    assert np.array_equal(Neighbours(source).fit(train).grid_scores(), first)


@pytest.mark.parametrize("text", ["1,1,1,0.5,0.5", "0.5,0.5,0,1", "-1,1,1,1,0", "nan,0,1,1,0", "a,b,c,d,e"])
def test_bad_weights_are_refused(text):
    with pytest.raises(RelSimError, match="w_mod"):
        Weights.parse(text)


@pytest.mark.parametrize("make_folds", [group_folds, lexical_folds])
@pytest.mark.parametrize("options", [{}, {"k": 3, "weighted": True}, {"tune_vote": True}, {"weights": Weights()}])
def test_the_shared_pass_over_folds_equals_tuning_and_fitting_each_anew(make_folds, options):
    # Plain frequencies have no IDF, which is all that the folds share.
    source, train, _ = plain.random_task(3, n_train=70, n_nouns=60, n_terms=12)
    system = Neighbours(source, "dice-frequency", **options).fit(train)
    folds = make_folds(train, example_groups(train))
    fast = np.array(system.cross_validate(folds).labels)
    for fold in folds:
        anew = replace(system).fit([train[row] for row in fold.train])
        assert fast[fold.test].tolist() == anew.predict([train[row] for row in fold.test]).tolist()


def test_a_channel_left_out_is_as_if_nothing_was_mined_for_it():
    source, train, test = plain.random_task(6, n_train=40, n_test=30, n_nouns=30)
    without, empty = Neighbours(source, without=["paraphrases"]), Neighbours(replace(source, paraphrases={}))
    assert without.fit(train).classify(test).labels == empty.fit(train).classify(test).labels
    assert without.classify(test).labels != Neighbours(source).fit(train).classify(test).labels


def test_confidence_varies_within_every_task_and_is_near_the_truth():
    confidence, right = [], []
    for task in load_dataset("sample").tasks:
        predictions = Neighbours(MaskedSource()).fit(task.train).classify(task.test)
        assert np.ptp(predictions.confidence) > 0.1
        confidence += predictions.confidence.tolist()
        right += [label == x.label for label, x in zip(predictions.labels, task.test, strict=True)]
    assert np.mean(confidence) == pytest.approx(np.mean(right), abs=0.06)


def test_an_example_like_no_other_gets_no_more_than_chance():
    nouns = {f"{kind}{n}": {kind: 3, f"own {kind}{n}": 1} for kind in "ab" for n in range(20)}
    train = [Example.from_pair(noun, noun, noun[0]) for noun in nouns]
    source = plain.DictSource(nouns | {"odd": {"a": 1, "unheard": 50}}, {}, {})
    usual, odd = Neighbours(source).fit(train).classify([train[0], Example.from_pair("odd", "odd")]).confidence
    assert usual > 0.9 and odd == pytest.approx(0.5, abs=0.01)


def test_a_corrected_label_reuses_the_similarities_and_gives_a_fresh_fit(monkeypatch, tmp_path):
    task = load_dataset("sample-multiway").tasks[0]
    corrected = [replace(x, label="Other") for x in task.train[:9]] + list(task.train[9:])
    fresh = Neighbours(MaskedSource()).fit(corrected).predict_proba(task.test)
    monkeypatch.setenv("RELSIM_HOME", str(tmp_path / "another"))
    before = Neighbours(MaskedSource()).fit(task.train)
    assert not np.allclose(before.predict_proba(task.test), fresh)
    assert Neighbours(MaskedSource(), "lin").fit(corrected).space_ is not before.space_
    monkeypatch.setattr(MaskedSource, "evidence", None)
    relabelled_test = [replace(x, label="Other") for x in task.test]
    np.testing.assert_array_equal(Neighbours(MaskedSource()).fit(corrected).predict_proba(relabelled_test), fresh)


def typed_task(seed):
    source, train, test = plain.random_task(seed, n_train=90, n_test=20, n_nouns=40, n_terms=14)
    typed = [replace(x, types=("rare" if x.modifier[-1] in "12" else "usual", "")) for x in train + test]
    return source, typed[:90], typed[90:]


@pytest.mark.parametrize("measure", ["dice-frequency", "cosine-tfidf"])
def test_shortlists_with_room_for_everyone_change_nothing(measure, monkeypatch):
    source, train, test = typed_task(7)
    folds = group_folds(train, example_groups(train))

    def results():
        system = Neighbours(source, measure, k=3).fit(train)
        labels = [each.labels for each in (system.classify(test), system.held_out(), system.cross_validate(folds))]
        return labels, system.neighbourhood(4).similarities, system.classify([]).labels

    exact = results()
    monkeypatch.setattr(shortlist, "EXACT_UP_TO", 10)
    assert results() == (exact[0], pytest.approx(exact[1], abs=2e-6), [])


def test_short_shortlists_find_most_neighbours_in_any_row_order_and_are_what_is_explained(monkeypatch):
    task = load_dataset("sample-multiway").tasks[0]
    source, train = MaskedSource(), task.train + task.train[:40]
    exact = Neighbours(source, weights=Weights()).fit(train).nearest(task.test).similarities[:, 0]
    for name, value in {"EXACT_UP_TO": 10, "CHAMPIONS": 20, "LENGTH": 12}.items():
        monkeypatch.setattr(shortlist, name, value)
    forwards, backwards = (
        Neighbours(source, "dice-tfidf", Weights()).fit(rows) for rows in (train[1:] + train[:1], train[::-1])
    )
    assert np.mean(forwards.nearest(task.test).similarities[:, 0] == exact) > 0.85
    assert forwards.classify(task.test).labels == backwards.classify(task.test).labels
    assert [forwards.explain(row).label for row in range(30)] == forwards.held_out().labels[:30]
    assert len(forwards.neighbourhood(task.test[0]).order) == 12


def test_little_data_is_tuned_by_the_three_nearest_neighbours_in_turn():
    train = load_dataset("sample").tasks[0].train
    system = Neighbours().fit(train)
    for point in np.random.default_rng(0).choice(len(grid()), 10):
        at = system.at(Setting(grid()[point]))
        nearest = np.array([at.neighbourhood(row).order[:3] for row in range(len(train))])
        accuracies = 100 * (system.targets_[nearest] == system.targets_[:, None]).mean(axis=0)
        assert system.tuning_scores()[point] == pytest.approx(np.average(accuracies, weights=[4, 2, 1]))
