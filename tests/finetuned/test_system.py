import pickle
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

import relsim_core as relsim
from relsim_core import Example, Finetuned, Kernel, MaskedSource, RelSimError
from relsim_core.data.dataset import Task
from relsim_core.evaluation.runs import Run
from relsim_core.models.base import HELD_OUT
from relsim_core.models.finetuned import training
from relsim_core.models.finetuned.average import choose_weights
from relsim_core.models.finetuned.lessons import label_flips
from relsim_core.models.finetuned.network import Network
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
    return np.concatenate([array.ravel() for array in fitted._tuned.weights.values()])


def test_the_network_learns_and_explains(tiny):
    train, test = examples(120), examples(40, seed=1)
    fitted = system(tiny, average=False, epochs=2, rate=0.01).fit(train)
    assert fitted.score(test, [x.label for x in test]) > 0.9
    assert fitted.curve_[-1].loss < fitted.curve_[0].loss
    assert any(array.any() for name, array in fitted._tuned.weights.items() if "lora_B" in name)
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


def test_random_labels_give_chance_and_copies_do_not_help(tiny):
    labels = np.random.default_rng(0).choice(["a", "b"], 100).tolist()
    train = examples(100, labels=labels) * 2
    fitted = system(tiny, epochs=2, rate=0.02).fit(train)
    held = set(fitted._held_rows.tolist())
    assert held == {(row + 100) % 200 for row in held}
    assert np.mean(np.array(fitted.held_out().labels) == labels * 2) < 0.62
    assert fitted.chosen_settings()["weights"] == {"network": 0, "kernel": 1}
    kernel = Kernel(model=tiny, source=fitted.source).fit(train)
    np.testing.assert_allclose(fitted.predict_proba(train[:5]), kernel.predict_proba(train[:5]), atol=1e-6)


def test_a_broken_off_training_ends_as_an_unbroken_one_and_row_order_plays_no_part(tiny, home, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    train = examples(100)
    unbroken = system(tiny, rate=0.01).fit(train)
    assert unbroken.chosen_settings()["epochs"] > 0
    shutil.rmtree(home / "cache/finetuned")

    def break_off(stage, done, total):
        if stage == "Fine-tuning" and done > 0.6 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        system(tiny, rate=0.01).fit(train, progress=break_off)
    reports = []
    resumed = system(tiny, rate=0.01).fit(train[::-1], progress=lambda *report: reports.append(report))
    stage, done, total = next(report for report in reports if "kernel" not in report[0])
    assert stage == "Fine-tuning" and done > 0.6 * total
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

    loaded._tuned._memo._entries.clear()
    loaded._tuned.weights.pop(next(name for name in loaded._tuned.weights if "lora_A" in name))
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


@pytest.mark.parametrize("option", [{"epochs": 0}, {"epochs": "many"}, {"layers": 1.5}, {"rate": 3}, {"seed": -1}])
def test_a_bad_option_is_refused_before_any_work(option):
    with pytest.raises(RelSimError, match=f"{next(iter(option))!r} takes a"):
        Finetuned(model="no/such-model", **option).fit(examples(10))


def test_a_rate_may_come_from_numpy(tiny):
    system(tiny, rate=np.logspace(-4, -3, 2)[0])._check_options()
    with pytest.raises(RelSimError, match="a whole number"):
        system(tiny, layers=np.float64(1.5))._check_options()
