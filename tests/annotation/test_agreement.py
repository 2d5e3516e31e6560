import numpy as np
import pytest
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from relsim_core.annotation.actions import commit
from relsim_core.annotation.agreement import cohen_kappa, krippendorff_alpha, pairwise
from relsim_core.annotation.labels import judgements
from relsim_core.annotation.scopes import scope_for
from tests.annotation.tasks import make_task


@pytest.mark.parametrize("seed", range(12))
def test_figures_from_the_log_match_nltk_and_scikit_learn_with_skips(seed):
    random, task = np.random.default_rng(seed), make_task()
    names, labels = "abcd"[: 2 + seed % 3], "VWXYZ"[: 2 + seed % 4]
    given, actions = {}, []
    for i, example in enumerate(task.examples):
        for name in names:
            action = {"token": f"{name}{i}", "scope": scope_for(task), "annotator": name, "key": example.key}
            if random.random() < 0.3:
                actions.append(action | {"kind": "skip"})
            else:
                given[name, i] = labels[i % len(labels) if random.random() < 0.6 else random.integers(len(labels))]
                actions.append(action | {"kind": "label", "label": given[name, i]})
    commit(actions)
    votes = judgements(task).votes

    reference = AnnotationTask([(name, i, label) for (name, i), label in given.items()])
    assert krippendorff_alpha(votes) == pytest.approx(reference.alpha())
    assert len(pairwise(votes)) == len(names) * (len(names) - 1) // 2
    for pair in pairwise(votes):
        both = [i for name, i in given if name == pair.first and (pair.second, i) in given]
        sides = [[given[name, i] for i in both] for name in (pair.first, pair.second)]
        assert (pair.shared, pair.kappa) == (len(both), pytest.approx(cohen_kappa_score(*sides)))


@pytest.mark.parametrize("votes", [{}, {"1": {"a": "X"}, "2": {"b": "Y"}}, {"1": {"a": "X", "b": "X"}}])
def test_undefined_agreement_is_not_a_number(votes):
    assert krippendorff_alpha(votes) is None
    assert cohen_kappa(votes, "a", "b").kappa is None
