"""The nearest-neighbour vote, for one setting or a whole grid of them.

All neighbours tied for the last place vote, and one with no similarity never does. A tied vote, or no vote
at all, goes to the label more frequent in training, and then to the first in the alphabet.
"""

from dataclasses import dataclass

import numpy as np

from relsim_core.compiling import compiled
from relsim_core.models.neighbours.pruning import Candidates
from relsim_core.models.threads import in_blocks

_WORK_PER_BLOCK = 4_000_000
_UNDECIDED = -1


@dataclass(frozen=True, eq=False)
class Tally:
    chosen: np.ndarray
    votes: np.ndarray
    """Shape (queries, labels)."""
    nearest: np.ndarray
    """The combined similarity of each query's nearest neighbour, in coefficients times millionths."""
    last: np.ndarray
    """The least combined similarity that had a vote."""


@dataclass(frozen=True, eq=False)
class LabelledCandidates:
    candidates: Candidates
    targets: np.ndarray
    """The label of each training example."""
    frequencies: np.ndarray
    """Shape (queries, labels): how many training examples of each label a query may see. They settle ties."""

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        candidates = self.candidates
        return candidates.starts, candidates.similarities, candidates.positions, self.targets, self.frequencies

    def choose(self, coefficients: np.ndarray, k: int, weighted: bool) -> np.ndarray:
        """The winning label of each query under each row of coefficients: shape (queries, settings)."""
        chosen = np.full((len(self.candidates), len(coefficients)), _UNDECIDED, np.int16)
        work = len(coefficients) * max(1, len(self.candidates.positions))
        size = max(1, len(chosen) * _WORK_PER_BLOCK // work)

        # A row for each of six channels, the last all zeros where there is no context.
        by_channel = np.pad(coefficients.T, ((0, 6 - coefficients.shape[1]), (0, 0))).copy()

        def vote(part: slice) -> None:
            if k == 1:
                _nearest_labels(self._arrays, part.start, part.stop, by_channel, chosen)
            _vote(self._arrays, part.start, part.stop, coefficients, k, weighted, chosen, np.empty((0, 0)))

        in_blocks(vote, len(chosen), size)
        return chosen

    def tally(self, coefficients: np.ndarray, k: int, weighted: bool) -> Tally:
        """The whole count under one row of coefficients."""
        chosen = np.full((len(self.candidates), 1), _UNDECIDED, np.int16)
        details = np.zeros((len(chosen), self.frequencies.shape[1] + 2))
        _vote(self._arrays, 0, len(chosen), coefficients, k, weighted, chosen, details)
        return Tally(chosen[:, 0].astype(np.int64), details[:, :-2], details[:, -2], details[:, -1])


def frequencies_outside(groups: np.ndarray, targets: np.ndarray, n_labels: int) -> np.ndarray:
    """Shape (examples, labels): how often each label stands outside each example's group."""
    cells = (groups.max() + 1) * n_labels
    inside = np.bincount(groups * n_labels + targets, minlength=cells).reshape(-1, n_labels)
    return inside.sum(axis=0) - inside[groups]


# Scores are whole numbers below 2**53, so floating point is exact however the compiler reorders it.
@compiled(fastmath=True)
def _nearest_labels(arrays: tuple, first: int, stop: int, by_channel: np.ndarray, chosen: np.ndarray) -> None:
    """A short cut for k = 1, with many settings to an instruction. Where labels tie, it leaves the vote open."""
    starts, similarities, positions, targets, _ = arrays
    c0, c1, c2, c3, c4, c5 = by_channel[0], by_channel[1], by_channel[2], by_channel[3], by_channel[4], by_channel[5]
    nearest, winner = np.empty(len(c0)), np.empty(len(c0))
    for query in range(first, stop):
        nearest.fill(0)
        winner.fill(_UNDECIDED)
        for at in range(starts[query], starts[query + 1]):
            label = float(targets[positions[at]])
            s0, s1, s2 = float(similarities[0, at]), float(similarities[1, at]), float(similarities[2, at])
            s3, s4, s5 = float(similarities[3, at]), float(similarities[4, at]), float(similarities[-1, at])
            for n in range(len(c0)):
                score = c0[n] * s0 + c1[n] * s1 + c2[n] * s2 + c3[n] * s3 + c4[n] * s4 + c5[n] * s5
                top, leader = nearest[n], winner[n]
                leader = _UNDECIDED if (score == top) & (leader != label) else leader
                winner[n] = label if score > top else leader
                nearest[n] = max(top, score)
        for n in range(len(c0)):
            chosen[query, n] = winner[n]


@compiled(fastmath=True)
def _vote(
    arrays: tuple,
    first: int,
    stop: int,
    coefficients: np.ndarray,
    k: int,
    weighted: bool,
    chosen: np.ndarray,
    details: np.ndarray,
) -> None:
    """Count the vote wherever `chosen` is still undecided."""
    starts, similarities, positions, targets, frequencies = arrays
    n_labels, widest = frequencies.shape[1], 0
    for query in range(first, stop):
        widest = max(widest, starts[query + 1] - starts[query])
    scores, voters = np.empty(widest, np.int64), np.empty(widest, np.int32)
    votes, standing = np.zeros(n_labels, np.int64), np.empty(n_labels, np.int64)
    best = np.empty(k, np.int64)
    for query in range(first, stop):
        start, size = np.uint64(starts[query]), np.uint64(starts[query + 1] - starts[query])
        default = 0
        for label in range(n_labels):
            standing[label] = frequencies[query, label] * n_labels - label
            if standing[label] > standing[default]:
                default = label
        for setting in range(len(coefficients)):
            if chosen[query, setting] != _UNDECIDED:
                continue
            # Without a context channel the sixth term is 0 times the fifth channel.
            sixth = coefficients.shape[1] - 1
            c0, c1, c2 = coefficients[setting, 0], coefficients[setting, 1], coefficients[setting, 2]
            c3, c4 = coefficients[setting, 3], coefficients[setting, 4]
            c5 = coefficients[setting, sixth] * (sixth == 5)
            nearest = np.int64(0)
            for n in range(size):
                at = start + n
                score = np.int64(
                    c0 * similarities[0, at]
                    + c1 * similarities[1, at]
                    + c2 * similarities[2, at]
                    + c3 * similarities[3, at]
                    + c4 * similarities[4, at]
                    + c5 * similarities[sixth, at]
                )
                scores[n] = score
                nearest = max(nearest, score)
            last = max(nearest, np.int64(1))
            if k > 1:
                best.fill(1)
                for n in range(size):
                    if scores[n] > best[k - 1]:
                        place = k - 1
                        while place and best[place - 1] < scores[n]:
                            best[place] = best[place - 1]
                            place -= 1
                        best[place] = scores[n]
                last = best[k - 1]
            winner, n_voters = default, 0
            for n in range(size):
                if scores[n] >= last:
                    label = targets[positions[start + n]]
                    voters[n_voters] = label
                    n_voters += 1
                    votes[label] += scores[n] if weighted else 1
                    lead = votes[label] - votes[winner]
                    if lead > 0 or (lead == 0 and standing[label] > standing[winner]):
                        winner = label
            chosen[query, setting] = winner
            if len(details):
                for label in range(len(votes)):
                    details[query, label] = votes[label]
                details[query, -2], details[query, -1] = nearest, last
            for voter in range(n_voters):
                votes[voters[voter]] = 0


@compiled()
def count_answers(chosen: np.ndarray, gold: np.ndarray, n_labels: int) -> np.ndarray:
    """Shape (2, settings, labels): wrong and right answers given."""
    counts = np.zeros((2, chosen.shape[1], n_labels), np.int32)
    for query in range(len(chosen)):
        for setting in range(chosen.shape[1]):
            label = chosen[query, setting]
            counts[np.int64(label == gold[query]), setting, label] += 1
    return counts
