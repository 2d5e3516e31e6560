import json
import pickle
import re
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

import relsim_core as relsim
from relsim_core import Example, Finetuned, Kernel, MaskedSource, MaxEnt, RelSimError
from relsim_core.data.dataset import Task
from relsim_core.evaluation.runs import Run
from relsim_core.models import learning_curve
from relsim_core.models.base import HELD_OUT
from relsim_core.models.finetuned import system as finetuned
from relsim_core.models.finetuned import training
from relsim_core.models.finetuned.average import choose_weights
from relsim_core.models.finetuned.lessons import label_flips
from relsim_core.models.finetuned.network import Network
from relsim_core.models.finetuned.passages import FLIPPED_VIEWS
from relsim_core.progress import silent
from tests import plain

NOUNS = ["aspirin", "gout", "ramipril", "patient", "hypertension", "heart", "failure", "angioedema"]
CUES = {"causes": "caused by", "treats": "used for", "Other": "and"}


def examples(count, seed=0, labels=None):
    """The words between give the label, unless `labels` are given. No two are copies."""
    random, made = np.random.default_rng(seed), []
    for row in range(count):
        first, second, *rest = random.permutation(NOUNS)[:5].tolist()
        label = str(random.choice(list(CUES)))
        text = f"{first} {CUES[label]} {second} {' '.join(rest)} ."
        head = len(first) + len(CUES[label]) + 2
        label = label if labels is None else labels[row]
        made.append(Example(str(row), text, (0, len(first)), (head, head + len(second)), label))
    return made


def system(tiny, **options):
    return Finetuned(model=tiny, source=plain.DictSource({}, {}, {}), **{"epochs": 1} | options)


def weights_of(fitted):
    return np.concatenate([array.ravel() for network in fitted._networks for array in network.weights.values()])


def test_the_network_learns_and_explains(tiny):
    train, test = examples(120), examples(40, seed=1)
    fitted = system(tiny, average=False, epochs=2, rate=0.01).fit(train)
    assert fitted.score(test, [x.label for x in test]) > 0.9
    assert fitted.curve_[-1].loss < fitted.curve_[0].loss
    assert any(array.any() for name, array in fitted._networks[0].weights.items() if "lora_B" in name)
    assert list(fitted.predict([replace(x, label="Other") for x in test])) == list(fitted.predict(test))

    explanation = fitted.explain(test[0])
    assert explanation.confidence == pytest.approx(fitted.predict_proba(test)[0].max(), abs=1e-4)
    assert explanation.contributions.tolist() == [explanation.score, 0]
    assert [fitted.explain(row).label for row in range(120)] == fitted.held_out().labels
    nearest = fitted.nearest(test).positions[:, 0]
    assert np.mean([train[row].label == x.label for row, x in zip(nearest, test, strict=True)]) > 0.9
    assert (fitted.nearest(HELD_OUT).positions[:, 0] != np.arange(120)).all()
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(fitted)).predict_proba(test[:3]), fitted.predict_proba(test[:3])
    )


@pytest.fixture(params=[False, True], ids=["little", "ample"])
def either_size(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(finetuned, "AMPLE_PAIRS", 50)


def test_with_ample_pairs_each_of_two_networks_speaks_only_for_what_it_has_not_seen(tiny, home, tmp_path, monkeypatch):
    monkeypatch.setattr(finetuned, "AMPLE_PAIRS", 100)
    monkeypatch.setattr(finetuned, "choose_weights", lambda *_: np.array([0.5, 0.3, 0.2]))
    lessons, fine_tune = [], finetuned.fine_tune
    monkeypatch.setattr(finetuned, "fine_tune", lambda *given: lessons.append(given[1:3]) or fine_tune(*given))
    train, test, reports = examples(101), examples(25, seed=1), []
    fitted = system(tiny, epochs=1.5, rate=0.01).set_params(source=MaskedSource(tiny))
    fitted.fit(train, progress=lambda *report: reports.append(report))

    (_, first_share), (_, second_share) = lessons
    assert not set(first_share) & set(second_share)
    for network, (taught, share) in zip(fitted._networks, lessons, strict=True):
        assert set(taught) == set(train) - set(share)
        pushes = fitted._held_out_pushes[0, [train.index(x) for x in share]]
        np.testing.assert_allclose(pushes, 0.5 * fitted._network_log_odds([network], share, silent), atol=1e-5)
    shares_done = [done / total for stage, done, total in reports if stage.startswith("Fine-tuning network")]
    assert shares_done == sorted(shares_done) and shares_done[-1] > 0.8
    assert fitted.chosen_settings()["held_out"]["network"] > 90

    alone = [fitted._network_log_odds([network], test, silent) for network in fitted._networks]
    others = [each.fit(train).predict_proba(test) for each in (Kernel(model=tiny, source=fitted.source), MaxEnt())]
    expected = softmax(0.25 * sum(alone) + 0.3 * np.log(others[0]) + 0.2 * np.log(others[1]), axis=1)
    np.testing.assert_allclose(fitted.predict_proba(test), expected, atol=1e-4)
    assert fitted.explain(test[0]).features == ("the fine-tuned network", "kernel", "maxent")
    relsim.save(fitted, tmp_path / "model.relsim")
    shutil.rmtree(home)
    np.testing.assert_allclose(relsim.load(tmp_path / "model.relsim").predict_proba(test), expected, atol=1e-3)


def test_a_pair_and_its_reverse_count_alike(tiny):
    directed = {"causes": "A(e1,e2)", "treats": "A(e2,e1)", "Other": "Other"}
    train = [replace(x, label=directed[x.label]) for x in examples(40)]
    (tuned,) = system(tiny, average=False, epochs=0.5).fit(train)._networks
    passages, types = tuned.recipe.passages(train, tuned._network.lm), tuned.types.encode(train)
    reverses = [replace(passage, views=passage.views[:, FLIPPED_VIEWS]) for passage in passages]
    forward, backward = (tuned._network.predict(each, types, None, {}, silent)[0] for each in (passages, reverses))
    assert not np.allclose(forward, backward[:, [1, 0, 2]], atol=1e-3)
    np.testing.assert_allclose(tuned.outputs(train, silent).log_odds, (forward + backward[:, [1, 0, 2]]) / 2, atol=1e-5)
    # As a model of format 1 with the same weights, which must not be given the other's cached answers.
    np.testing.assert_allclose(replace(tuned, flips=None).outputs(train, silent).log_odds, forward, atol=1e-5)


def test_a_model_of_format_1_predicts_as_it_did(tiny, tmp_path):
    fitted = system(tiny, average=False, epochs=0.5).set_params(source=MaskedSource(tiny)).fit(examples(40))
    relsim.save(fitted, tmp_path / "new.relsim")
    with zipfile.ZipFile(tmp_path / "new.relsim") as new, zipfile.ZipFile(tmp_path / "old.relsim", "w") as old:

        def as_in_format_1(fields):
            for name in ("flips", "ample", "maxent"):
                fields.pop(name, None)
            if "held_shares" in fields:
                (fields["held_rows"],) = fields.pop("held_shares")
            (network,) = fields.pop("networks", None) or [{}]
            return fields | network

        index = json.loads(new.read("model.json"), object_hook=as_in_format_1) | {"version": 1}
        old.writestr("model.json", json.dumps(index))
        for name in set(new.namelist()) - {"model.json"}:
            old.writestr(name, new.read(name))
    test = examples(10, seed=1)
    np.testing.assert_allclose(relsim.load(tmp_path / "old.relsim").predict_proba(test), fitted.predict_proba(test))


def test_random_labels_give_chance_and_copies_do_not_help(tiny, either_size):
    labels = np.random.default_rng(0).choice(["a", "b"], 100).tolist()
    train = examples(100, labels=labels) * 2
    fitted = system(tiny, epochs=2, rate=0.02).fit(train)
    held = set(fitted._held_rows.tolist())
    assert held == {(row + 100) % 200 for row in held}
    assert np.mean(np.array(fitted.held_out().labels) == labels * 2) < 0.62
    assert {name: w for name, w in fitted.chosen_settings()["weights"].items() if w} == {"kernel": 1}
    kernel = Kernel(model=tiny, source=fitted.source).fit(train)
    np.testing.assert_allclose(fitted.predict_proba(train[:5]), kernel.predict_proba(train[:5]), atol=1e-6)


def test_a_broken_off_training_ends_as_an_unbroken_one_and_row_order_plays_no_part(
    tiny, home, monkeypatch, either_size
):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(learning_curve, "LOSS_TOLERANCE", 1e9)
    train = examples(100)
    unbroken = system(tiny, rate=0.01).fit(train)
    assert unbroken.chosen_settings()["epochs"] == 1
    shutil.rmtree(home / "cache/finetuned")

    def break_off(stage, done, total):
        if stage.startswith("Fine-tuning") and done > 0.6 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        system(tiny, rate=0.01).fit(train, progress=break_off)
    reports = []
    resumed = system(tiny, rate=0.01).fit(train[::-1], progress=lambda *report: reports.append(report))
    stage, done, total = next(report for report in reports if re.match("Fine-tuning|Training the heads", report[0]))
    assert stage.startswith("Fine-tuning") and done > 0.6 * total
    np.testing.assert_array_equal(weights_of(resumed), weights_of(unbroken))
    assert not list(home.glob("cache/finetuned/*.checkpoint"))
    assert not np.array_equal(weights_of(system(tiny, rate=0.01, seed=1).fit(train)), weights_of(unbroken))


def test_training_stops_when_held_out_examples_lose(tiny, monkeypatch):
    monkeypatch.setattr(training, "PATIENCE", 2)
    contrary = [replace(x, label="causes" if x.label == "treats" else "treats") for x in examples(20, seed=1)]
    fitted = system(tiny, epochs=50, rate=0.01).fit(examples(32), dev=contrary)
    *_, kept, worse, last = fitted.curve_
    assert last.epoch < 10 and fitted.chosen_settings()["epochs"] == kept.epoch
    assert kept.loss <= 1.1 * min(point.loss for point in fitted.curve_) < min(worse.loss, last.loss)


def test_dev_chooses_the_settings_unless_it_gives_the_score(tiny):
    train, dev, test = (tuple(examples(count, seed)) for seed, count in enumerate((30, 12, 10)))
    runs = [Run.fit(Task("t", train, scored, dev=dev), system(tiny, epochs=0.5)) for scored in (test, ())]
    reports = [run.system.chosen_settings()["held_out"] for run in runs]
    assert [(report["part"], report["examples"]) for report in reports] == [("dev", 12), ("held-out", 6)]
    assert runs[0].outcome("train").method.startswith("kernel's leave-one-out alone")
    assert runs[1].outcome("train").method.startswith("6 held out from the network")


def test_a_saved_model_holds_only_what_changed(tiny, home, tmp_path):
    fitted, test = (
        system(tiny, average=False).set_params(source=MaskedSource(tiny)).fit(examples(40)),
        examples(25, seed=1),
    )
    expected = fitted.predict_proba(test), fitted.nearest(test).positions[:, 0]
    relsim.save(fitted, tmp_path / "model.relsim")
    shutil.rmtree(home)
    loaded = relsim.load(tmp_path / "model.relsim").system
    np.testing.assert_allclose(loaded.predict_proba(test), expected[0], atol=1e-5)
    assert (loaded.nearest(test).positions[:, 0] == expected[1]).mean() > 0.9
    index = zipfile.ZipFile(tmp_path / "model.relsim").read("model.json").decode()
    assert "lora_B" in index and "base_layer" not in index and "embeddings" not in index

    loaded._networks[0]._memo._entries.clear()
    loaded._networks[0].weights.pop(next(name for name in loaded._networks[0].weights if "lora_A" in name))
    with pytest.raises(RelSimError, match="another encoder"):
        loaded.predict(test[:1])


def test_documents_are_learned_once_for_mentions_and_relations(tiny, tmp_path, monkeypatch):
    trainings, initialise = [], Network.initialise
    monkeypatch.setattr(Network, "initialise", lambda *given: trainings.append(initialise(*given)))
    data = relsim.load_dataset("sample-documents")
    model = relsim.train(data, Finetuned(model=tiny, epochs=1, average=False))
    extractor = relsim.extractor_of(model)
    assert len(trainings) == 1
    assert extractor.held_out.sentences == len({model.system.train_[row].text for row in model.system._held_rows})

    sentence = next(s for s in extractor.training.sentences if len(s.mentions) > 1)
    (grid,) = model.system.span_probabilities([sentence.text])
    assert grid[:, :, 1:].sum() == pytest.approx(len(sentence.mentions), abs=2)
    texts = [document.text for document in data.documents if document.part == "test"]
    found = relsim.extract(model, texts, threshold=0.05)
    assert any(sentence.relations for each in found for sentence in each.sentences)
    relsim.save(model, tmp_path / "model.relsim")
    assert relsim.extract(tmp_path / "model.relsim", texts, threshold=0.05) == found
    monkeypatch.setattr(Finetuned, "span_probabilities", lambda self, texts: [])
    assert relsim.extract(model, texts, threshold=0.05) != found


def test_the_average_is_calibrated_and_a_useless_network_has_no_say():
    random = np.random.default_rng(0)
    first, second, noise = random.normal(0, 1.5, (3, 3000, 4))
    targets = np.array([random.choice(4, p=row) for row in softmax(first + second, axis=1)])
    kernel = log_softmax(second, axis=1)
    assert choose_weights(np.stack([3 * first, kernel]), targets, True) == pytest.approx([1 / 3, 1], abs=0.07)
    whole = log_softmax(first + second, axis=1)
    assert choose_weights(np.stack([noise, whole]), targets, True).tolist() == [0, 1]
    assert choose_weights(np.stack([2 * whole, kernel]), targets, False) == pytest.approx([0.5, 0], abs=0.04)


def test_only_labels_with_directions_are_flipped():
    assert label_flips(["A(e1,e2)", "A(e2,e1)", "Other"]).tolist() == [1, 0, 2]
    assert label_flips(["A(e1,e2)", "Other"]) is None and label_flips(["false", "true"]) is None


@pytest.mark.parametrize(
    "option", [{"epochs": 0}, {"epochs": "many"}, {"layers": 1.5}, {"rate": 3}, {"seed": -1}, {"networks": 6}]
)
def test_a_bad_option_is_refused_before_any_work(option):
    with pytest.raises(RelSimError, match=f"{next(iter(option))!r} takes a"):
        Finetuned(model="no/such-model", **option).fit(examples(10))


def test_a_rate_may_come_from_numpy(tiny):
    system(tiny, rate=np.logspace(-4, -3, 2)[0])._check_options()
    with pytest.raises(RelSimError, match="a whole number"):
        system(tiny, layers=np.float64(1.5))._check_options()
