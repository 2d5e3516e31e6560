import pytest

from relsim_core.annotation.agreement import cohen_kappa, krippendorff_alpha, pairwise
from relsim_core.workspace.judgements import judgements
from tests.annotation.tasks import set_label


def test_figures_from_the_log_match_those_worked_by_hand_with_skips(workspace, toy):
    for name, labels in {"ann": "XXXYY-X", "bob": "XXYYYY-", "cy": "X------"}.items():
        for example, label in zip(toy.examples, labels, strict=False):
            set_label(workspace, toy, example, label, name, kind="skip" if label == "-" else "label")
    votes = judgements(workspace, toy).votes
    # Five shared items, four agreed on; by chance 3/5 * 2/5 + 2/5 * 3/5 = 12/25.
    assert pairwise(votes)[0] == ("ann", "bob", 5, 4, pytest.approx((20 - 12) / (25 - 12)))
    assert [(pair.shared, pair.kappa) for pair in pairwise(votes)[1:]] == [(1, None), (1, None)]
    # Eleven labels can be paired, six X and five Y, and one item has two that differ.
    assert krippendorff_alpha(votes) == pytest.approx(1 - 10 * 2 / (2 * 6 * 5))


@pytest.mark.parametrize("votes", [{}, {"1": {"a": "X"}, "2": {"b": "Y"}}, {"1": {"a": "X", "b": "X"}}])
def test_undefined_agreement_is_not_a_number(votes):
    assert krippendorff_alpha(votes) is None
    assert cohen_kappa(votes, "a", "b").kappa is None
