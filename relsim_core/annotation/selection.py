"""Choose the unlabelled examples that would teach the learner most."""

import numpy as np

from relsim_core.annotation.learner import Learner


def most_informative(learner: Learner, rows: np.ndarray, count: int) -> list[int]:
    return rows[np.argsort(learner.margins(rows), kind="stable")[:count]].tolist()
