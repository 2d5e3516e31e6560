"""The kernel system on made-up features, in which each word has a vector near those of its kind."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric, flipped
from relsim_core.encoder import context
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import Evidence, Vectors, pair_key, pairs_of
from relsim_core.models.kernel import fit as kernel_fit
from relsim_core.models.kernel import prompted as kernel
from relsim_core.models.kernel import stored, tuning
from relsim_core.models.kernel.ridge import ExactRidge
from relsim_core.models.kernel.space import KernelSpace
from relsim_core.models.kernel.system import Kernel
from relsim_core.models.kernel.tuning import SettingsScorer
from tests.plain import word_vector

WIDTH = 24
KINDS = {"Cause(e1,e2)": "ab", "Cause(e2,e1)": "ba", "Part(e1,e2)": "cd", "Part(e2,e1)": "dc", "Other": "ee"}


def noise(word):
    return word_vector(word, WIDTH)


def made_up_features(example):
    modifier, head = (noise(word[0]) + 2 * noise(word) for word in (example.modifier, example.head))
    return [
        modifier,
        head,
        modifier * head[::-1],
        head * modifier[::-1],
        noise(example.text),
        noise(example.text[::-1]),
    ]


@dataclass(frozen=True)
class Initials:
    """A source whose evidence is the words' first letters."""

    blind: bool = False

    def evidence(self, subjects, progress=None):
        pairs = pairs_of(subjects)
        nouns = Vectors.from_dicts({noun: {noun[0]: 1} for pair in pairs for noun in pair})
        terms = {pair_key(p): {} if self.blind else {p.modifier[0] + p.head[0]: 1} for p in pairs}
        return Evidence(nouns, nouns, Vectors.from_dicts(terms))


@pytest.fixture(autouse=True)
def encoder(monkeypatch):
    def encode(examples, model):
        yield list(range(len(examples))), np.array([made_up_features(example) for example in examples])

    monkeypatch.setattr(context, "encode", encode)


@pytest.fixture(params=["exact", "low rank"])
def form(request, monkeypatch):
    if request.param == "low rank":
        for name, value in {"EXACT_UP_TO": 50, "_MOST_LANDMARKS": 40, "BLOCK": 16}.items():
            monkeypatch.setattr(kernel_fit, name, value)


@pytest.fixture
def store_all(monkeypatch):
    monkeypatch.setattr(stored, "_STORED_FROM", 0)
    monkeypatch.setattr(kernel, "_FEWEST_STORED", 1)


def refuse(*arguments):
    raise InterruptedError


def examples(count, start=0, kinds=KINDS):
    labels = list(kinds)
    made = []
    for n in range(start, start + count):
        label = labels[n % len(labels)]
        first, second = (f"{kind}{n}{end}" for kind, end in zip(kinds[label], "xy", strict=True))
        text = f"{first} and {second}"
        made.append(Example(str(n), text, (0, len(first)), (len(first) + 5, len(text)), label))
    return made


def turned(example):
    return replace(
        example, modifier_span=example.head_span, head_span=example.modifier_span, label=flipped(example.label)
    )


def fit(train, blind=True, **parameters):
    return Kernel(source=Initials(blind), one_pass=False, **parameters).fit(train)


def accuracy(predictions, gold):
    return np.mean([label == example.label for label, example in zip(predictions.labels, gold, strict=True)])


def test_learns_and_knows_how_often_it_is_right(form):
    system, test = fit(examples(150)), examples(400, start=1000)
    predictions = system.classify(test)
    assert accuracy(predictions, test) > 0.65
    assert predictions.confidence.mean() == pytest.approx(accuracy(predictions, test), abs=0.08)
    np.testing.assert_allclose(predictions.probabilities.sum(axis=1), 1)
    assert (predictions.chosen == predictions.probabilities.argmax(axis=1)).all()


def test_contributions_add_up_to_the_log_odds_of_the_prediction(form):
    train, new = examples(60), examples(5, start=1000)
    train.append(turned(train[7]))
    system = fit(train, blind=False)
    for targets, predictions in ((new, system.classify(new)), (range(len(train)), system.held_out())):
        for row, target in enumerate(targets):
            why, chances = (
                system.explain(target),
                dict(zip(system.labels_, predictions.probabilities[row], strict=True)),
            )
            assert (why.label, why.confidence) == (
                predictions.labels[row],
                pytest.approx(predictions.confidence[row], abs=1e-4),
            )
            assert why.bias + why.contributions.sum() == pytest.approx(why.score)
            assert why.score == pytest.approx(np.log(chances[why.label] / chances[why.rival]), abs=2e-3)
    assert not system.explain(7).contributions[[7, 60]].any()


def test_a_training_example_is_best_explained_by_itself():
    train = examples(60)
    system = fit(train)
    assert [system.explain(example).contributions.argmax() for example in train[:10]] == list(range(10))


def test_leave_one_out_equals_refitting_with_flipped_copies_written_out():
    train = [example for example in examples(40) if example.label != "Part(e2,e1)"]
    train += [train[0], turned(train[1])]
    system = fit(
        train, channel_weights={"modifier in context": 0.5, "head in context": 0.2, "words between, meaning": 0.3}
    )
    settings, labels = system.settings_, [*system.labels_, "Part(e2,e1)"]
    assert settings.flip > 0
    parts = context.standardiser(train).unit_parts(train) * np.sqrt(settings.context_weights)[:, None]
    points = np.concatenate([parts, parts[:, [1, 0, 3, 2, 4, 5]]]).reshape(2 * len(train), -1)
    shares = np.kron([[1, settings.flip], [settings.flip, 1]], np.ones((len(train), len(train))))
    gram = shares * np.exp(settings.sharpness * (points @ points.T - 1))
    both = train + [turned(example) for example in train]
    goals = np.array([[example.label == label for label in labels] for example in both], dtype=float)
    for row, example in enumerate(train):
        keep = np.flatnonzero([other.text != example.text for other in both])
        coefficients = np.linalg.solve(gram[np.ix_(keep, keep)] + settings.ridge * np.eye(len(keep)), goals[keep])
        np.testing.assert_allclose(
            system.variant_._held_out_scores[row], (gram[row, keep] @ coefficients)[:-1], atol=1e-4
        )


def test_tuning_judges_the_very_model_that_is_fitted():
    system = fit(examples(60), blind=False).variant_
    tried = SettingsScorer(system._training, system.model, system._mined, "").held_out(system.settings_)
    np.testing.assert_allclose(tried, system._held_out_scores[system._order], atol=1e-4)


def test_flipping_teaches_the_direction_that_training_hardly_has():
    train = [example for n, example in enumerate(examples(200)) if example.label != "Cause(e2,e1)" or n == 1]
    rare = examples(50, start=1000, kinds={"Cause(e2,e1)": "ba"})
    assert accuracy(fit(train).classify(rare), rare) > 0.5


def test_tuning_moves_weight_to_the_channel_that_tells():
    system = fit(examples(200, kinds={"true": "ae", "false": "be"}))
    weights = system.channel_weights_
    assert weights["modifier hypernyms"] > 0 or weights["modifier co-hyponyms"] > 0
    assert weights["modifier in context"] > weights["head in context"]
    assert weights["head hypernyms"] == 0


def test_an_f1_that_ignores_other_answers_it_less_readily():
    train = examples(100)
    plain, leaning = (fit(train, metric=Metric(name, "Other")).held_out() for name in ("accuracy", "macro-f1"))
    other = plain.classes.index("Other")
    assert (leaning.probabilities[:, other] < plain.probabilities[:, other]).all()


def test_duplicates_do_not_give_each_other_away():
    random = np.random.default_rng(0)
    train = [replace(example, label=str(random.integers(2))) for example in examples(100)] * 2
    predictions = fit(train).held_out()
    assert accuracy(predictions, train) < 0.65
    assert predictions.confidence.mean() < 0.65


@pytest.mark.parametrize(
    "train",
    [
        examples(2),
        examples(5),
        [replace(examples(1)[0], label=label) for label in "aab"],
        [replace(example, label=f"r{n % 80}") for n, example in enumerate(examples(100))],
        [Example.from_pair("ant", "bee", "x"), Example.from_pair("cow", "dog", "y")],
    ],
    ids=["two", "one of each label", "one sentence", "80 labels", "bare pairs"],
)
def test_awkward_training_sets(train):
    system, new = fit(train, blind=False), examples(1, start=1000)
    for predictions in (system.held_out(), system.classify(new), system.classify([])):
        np.testing.assert_allclose(predictions.probabilities.sum(axis=1), 1)
    for target in (0, new[0]):
        assert np.isfinite(system.explain(target).contributions).sum() == len(train)
    if len({example.text for example in train}) == len(train):
        assert accuracy(system.classify(train), train) == 1


def test_row_order_changes_nothing(tmp_path, monkeypatch):
    train, new = examples(60), examples(10, start=1000)
    first = fit(train)
    monkeypatch.setenv("RELSIM_HOME", str(tmp_path / "another"))
    second = fit(train[::-1])
    np.testing.assert_array_equal(first.predict_proba(new), second.predict_proba(new))
    np.testing.assert_array_equal(first.explain(3).contributions, second.explain(56).contributions[::-1])


def test_a_second_fit_reads_the_cache_unless_something_changed(form, store_all, monkeypatch):
    train, new = examples(60), examples(3, start=1000)
    first = fit(train)
    monkeypatch.setattr(kernel, "choose_settings", refuse)
    monkeypatch.setattr(kernel, "factorise", refuse)
    for again in (fit(train), fit(train, channel_weights=first.channel_weights_)):
        np.testing.assert_array_equal(again.predict_proba(new), first.predict_proba(new))
        for target in (4, new[0]):
            assert again.explain(target).contributions == pytest.approx(first.explain(target).contributions, abs=1e-5)
    for changed in (
        {"train": [replace(train[0], label="Other"), *train[1:]]},
        {"train": [replace(train[0], types=("Drug", "Drug")), *train[1:]]},
        {"train": train, "blind": False},
        {"train": train, "model": "another"},
        {"train": train, "channel_weights": {"head in context": 1}},
    ):
        with pytest.raises(InterruptedError):
            fit(**changed)


def test_a_corrected_label_needs_no_new_kernel_and_gives_exactly_a_fresh_fit(form, store_all, tmp_path, monkeypatch):
    for module in (kernel, tuning):
        monkeypatch.setattr(module, "MINED_UP_TO", 10)
    train, new = examples(60), examples(20, start=1000)
    corrected = [replace(train[0], label="Other"), *train[1:]]

    def results(train):
        system = fit(train)
        return np.concatenate([system.predict_proba(new), system.held_out().probabilities])

    fresh = results(corrected)
    monkeypatch.setenv("RELSIM_HOME", str(tmp_path / "another"))
    before = results(train)
    monkeypatch.setattr(ExactRidge, "of", refuse)
    monkeypatch.setattr(KernelSpace, "_kernels", refuse)
    np.testing.assert_array_equal(results(corrected), fresh)
    assert np.abs(before - fresh).max() > 0.01


def test_a_damaged_cache_is_fitted_again(home, store_all):
    train = examples(30)
    expected = fit(train).held_out().probabilities
    for path in (home / "cache/kernel").iterdir():
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    np.testing.assert_allclose(fit(train).held_out().probabilities, expected)


def test_a_large_training_set_is_mined_only_on_request(monkeypatch):
    monkeypatch.setattr(kernel, "MINED_UP_TO", 10)
    monkeypatch.setattr(tuning, "MINED_UP_TO", 10)
    train = examples(40)
    assert Kernel(source=object()).fit(train).channel_weights_["paraphrases"] == 0
    assert accuracy(fit(train, blind=False, channel_weights={"paraphrases": 1}).held_out(), train) == 1


@pytest.mark.parametrize(
    ("weights", "message"),
    [({"verbs": 1}, "Unknown channel 'verbs'"), ({"paraphrases": -1}, "0 or more"), ({}, "At least one")],
)
def test_bad_weights(weights, message):
    with pytest.raises(RelSimError, match=message):
        fit(examples(10), channel_weights=weights)


def test_cross_val_score():
    train = examples(60)
    scores = cross_val_score(Kernel(source=Initials()), train, [x.label for x in train], cv=3, error_score="raise")
    assert scores.min() > 0.8
