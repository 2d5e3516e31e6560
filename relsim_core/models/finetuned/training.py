"""Train the heads on frozen states, then the adapters with them. Any run can go on from its last checkpoint."""

import math
import time
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from relsim_core.data.metric import Metric
from relsim_core.models.finetuned.lessons import Lesson, joined
from relsim_core.models.finetuned.network import Network, States
from relsim_core.models.finetuned.passages import by_length
from relsim_core.models.learning_curve import Plotter, Point, Turn, kept_point
from relsim_core.models.span_network import Dropout, dropout, no_dropout
from relsim_core.progress import Progress
from relsim_core.storage import atomic_write

BATCH_PASSAGES, BATCH_TOKENS = 16, 1536
FEWEST_WARM_UP_STEPS, MOST_WARM_UP_STEPS = 60, 1000
WARM_UP_RATE, HEAD_RATE, DECAY = 1.5e-3, 4e-4, 0.05
ROUND = 0.5
"""The share of the passages drawn between two looks at the held-out ones."""
PATIENCE = 4
"""Rounds with a held-out loss well above its lowest, after which training stops."""
CHECKPOINT_SECONDS = 20
_RISING_SHARE = 0.08
_TEMPERATURES = (1, 1.2, 1.45, 1.75, 2.1, 2.5, 3)


class Schedule(NamedTuple):
    warm_up_epochs: int
    plain_epochs: int
    """These take every lesson once, which is how its hardness is known if the warm-up did not see it."""
    head_dropout: float
    input_dropout: float
    longest_gradient: float


CAUTIOUS = Schedule(warm_up_epochs=2, plain_epochs=0, head_dropout=0.2, input_dropout=0.1, longest_gradient=5)
# Heads that have learned every example by heart leave the adapters little to learn.
BOLD = Schedule(warm_up_epochs=0, plain_epochs=1, head_dropout=0.1, input_dropout=0, longest_gradient=1)


@dataclass
class Place:
    """How far training has come."""

    hardness: np.ndarray
    """Each lesson's latest loss before this round, which decides what the round draws."""
    losses: np.ndarray
    kept: dict[str, np.ndarray] = field(default_factory=dict)
    """The weights at the curve's `kept_point`."""
    curve: list[Point] = field(default_factory=list)
    step: int = 0
    """Within the round."""

    @property
    def round(self) -> int:
        """The curve has a point for the warm-up, and one for each finished round."""
        return len(self.curve) - 1

    @property
    def rounds_since_kept(self) -> int:
        return self.round - self.curve.index(kept_point(self.curve))


@dataclass(eq=False)
class Training:
    """Every random choice follows from `seed` and the step, so a run that was resumed ends as an unbroken one."""

    network: Network
    lessons: Sequence[Lesson]
    held_out: Sequence[Lesson]
    labels: Sequence[str]
    metric: Metric
    epochs: float
    rate: float
    seed: int
    schedule: Schedule
    checkpoint: Path
    turn: Turn

    def run(self, progress: Progress) -> Place:
        """The network must be initialised. It is left with the kept weights."""
        place, optimiser = self._resumed() or self._warmed_up(progress)
        rounds, saved = math.ceil(self.epochs / ROUND), time.monotonic()
        drawn = math.ceil(ROUND * len(self.lessons))
        while True:
            if isinstance(progress, Plotter):
                progress.plot(tuple(place.curve))
            if place.round >= rounds or place.rounds_since_kept >= PATIENCE:
                break
            batches, importance = self._draw(place, drawn)
            while place.step < len(batches):
                done = place.round * drawn + sum(map(len, batches[: place.step]))
                progress(*self.turn.report("Fine-tuning", done, rounds * drawn))
                batch = batches[place.step]
                lessons = [self.lessons[position] for position in batch]
                random = self._random(2, place.round, place.step)
                dropped = dropout(self.schedule.input_dropout, random) if self.schedule.input_dropout else no_dropout
                states = self.network.states([lesson.passage for lesson in lessons], dropped)
                share_done = (done + len(batch) / 2) / (rounds * drawn)
                place.losses[batch] = self._step(optimiser, lessons, states, importance[batch], share_done, random)
                place.step += 1
                if time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self._save(place, optimiser)
                    saved = time.monotonic()
            self._finish_round(place)
        self.network.load(place.kept)
        with suppress(OSError):
            self.checkpoint.unlink()
        return place

    def _warmed_up(self, progress: Progress) -> tuple[Place, torch.optim.Optimizer]:
        """Random heads would push the adapters about at random (Kumar et al., 2022), and need many more steps."""
        passages = [lesson.passage for lesson in self.lessons]
        each_epoch = math.ceil(len(passages) / BATCH_PASSAGES)
        steps = min(max(self.schedule.warm_up_epochs * each_epoch, FEWEST_WARM_UP_STEPS), MOST_WARM_UP_STEPS)
        random = self._random(0)
        optimiser = _optimiser((self.network.heads.values(), WARM_UP_RATE))
        losses = np.ones(len(passages))
        batches: list[np.ndarray] = []
        for step in range(steps):
            progress("Training the heads", step, steps)
            batches = batches or np.array_split(random.permutation(len(passages)), each_epoch)
            batch = batches.pop()
            lessons = [self.lessons[position] for position in batch.tolist()]
            states = self.network.untuned_states([lesson.passage for lesson in lessons])
            losses[batch] = self._step(optimiser, lessons, states, np.ones(len(batch)), (step + 0.5) / steps, random)
        place, optimiser = Place(losses, losses), self._optimiser()
        self._finish_round(place)
        self._save(place, optimiser)
        return place, optimiser

    def _draw(self, place: Place, count: int) -> tuple[list[np.ndarray], np.ndarray]:
        """A round's batches, and each lesson's weight."""
        random = self._random(1, place.round)
        epoch, part = divmod(place.round, round(1 / ROUND))
        if epoch < self.schedule.plain_epochs:
            drawn = self._random(4, epoch).permutation(len(self.lessons))[part * count : (part + 1) * count]
            importance = np.ones(len(self.lessons))
        else:
            drawn, importance = _by_hardness(place.hardness, count, random)
        batches = by_length([self.lessons[position].passage for position in drawn], BATCH_PASSAGES, BATCH_TOKENS)
        return [drawn[batches[position]] for position in random.permutation(len(batches))], importance

    def _step(
        self,
        optimiser: torch.optim.Optimizer,
        lessons: Sequence[Lesson],
        states: States,
        importance: np.ndarray,
        share_done: float,
        random: np.random.Generator,
    ) -> np.ndarray:
        """Returns each lesson's loss."""
        lessons = [lesson.sampled(random) for lesson in lessons]
        losses = torch.zeros(len(lessons), device=self.network.device)
        for logits, targets, owners in self._logits(lessons, states, dropout(self.schedule.head_dropout, random)):
            losses = losses.index_add(0, owners, cross_entropy(logits, targets, reduction="none"))
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(share_done / _RISING_SHARE, (1 - share_done) / (1 - _RISING_SHARE))
        optimiser.zero_grad()
        (losses @ torch.from_numpy(importance).to(losses) / BATCH_PASSAGES).backward()
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        torch.nn.utils.clip_grad_norm_(weights, self.schedule.longest_gradient)
        optimiser.step()
        return losses.detach().cpu().numpy()

    def _logits(
        self, lessons: Sequence[Lesson], states: States, dropped: Dropout = no_dropout
    ) -> list[tuple[torch.Tensor, torch.Tensor, torch.Tensor]]:
        """For the pairs, and for any runs of words: their log-odds, their targets, and the lesson of each."""

        def with_targets(logits: torch.Tensor, targets: dict[int, np.ndarray]) -> tuple[torch.Tensor, ...]:
            owners = np.repeat(list(targets), [len(own) for own in targets.values()])
            arrays = np.concatenate(list(targets.values())), owners
            return logits, *(torch.as_tensor(array, dtype=torch.long, device=logits.device) for array in arrays)

        pair_logits, _ = self.network.pair_outputs(states, *joined(lessons), dropped)
        heads: list = [with_targets(pair_logits, {row: lesson.targets for row, lesson in enumerate(lessons)})]
        if spans := {row: lesson.spans for row, lesson in enumerate(lessons) if lesson.spans is not None}:
            each = states.split([lesson.passage for lesson in lessons])
            logits = self.network.span_logits([each[r] for r in spans], [lessons[r].passage for r in spans], dropped)
            heads.append(with_targets(logits, spans))
        return heads

    def _finish_round(self, place: Place) -> None:
        place.curve.append(self._measure(epoch=len(place.curve) * ROUND))
        place.hardness, place.step = place.losses.copy(), 0
        if not place.rounds_since_kept:
            place.kept = self.network.weights()

    @torch.no_grad()
    def _measure(self, epoch: float) -> Point:
        """The loss is at each head's best temperature: growing too sure is mended later, and no reason to stop."""
        losses = np.zeros((2, len(_TEMPERATURES)))
        gold, answers, random = [], [], self._random(3)
        for batch in by_length([lesson.passage for lesson in self.held_out], BATCH_PASSAGES, BATCH_TOKENS):
            lessons = [self.held_out[position].sampled(random) for position in batch]
            read = self.network.states if epoch else self.network.untuned_states
            heads = self._logits(lessons, read([lesson.passage for lesson in lessons]))
            for head, (logits, targets, _) in enumerate(heads):
                losses[head] += [float(cross_entropy(logits / t, targets, reduction="sum")) for t in _TEMPERATURES]
            pair_logits, pair_targets, _ = heads[0]
            gold += [self.labels[target] for target in pair_targets.tolist()]
            answers += [self.labels[answer] for answer in pair_logits.argmax(dim=1).tolist()]
        score = self.metric.score(gold, answers)
        return Point(epoch, float(losses.min(axis=1).sum()) / len(self.held_out), score)

    def _optimiser(self) -> torch.optim.Optimizer:
        return _optimiser((self.network.adapters.values(), self.rate), (self.network.heads.values(), HEAD_RATE))

    def _random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def _save(self, place: Place, optimiser: torch.optim.Optimizer) -> None:
        """A full disk loses the checkpoint, not the training."""
        arrays: dict = {"hardness": place.hardness, "losses": place.losses, "curve": place.curve, "step": place.step}
        arrays |= {f"now:{name}": array for name, array in self.network.weights().items()}
        arrays |= {f"kept:{name}": array for name, array in place.kept.items()}
        for number, moments in optimiser.state_dict()["state"].items():
            arrays |= {f"{number}:{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
        with suppress(OSError), atomic_write(self.checkpoint) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)

    def _resumed(self) -> tuple[Place, torch.optim.Optimizer] | None:
        try:
            with np.load(self.checkpoint) as file:
                arrays = dict(file)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None
        groups: dict[str, dict[str, np.ndarray]] = {}
        for key in [key for key in arrays if ":" in key]:
            group, name = key.split(":")
            groups.setdefault(group, {})[name] = arrays[key]
        self.network.load(groups.pop("now"))
        curve = [Point(*point) for point in arrays["curve"].tolist()]
        place = Place(arrays["hardness"], arrays["losses"], groups.pop("kept"), curve, int(arrays["step"]))
        optimiser = self._optimiser()
        moments = {int(number): {n: torch.from_numpy(a) for n, a in own.items()} for number, own in groups.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return place, optimiser


def _by_hardness(hardness: np.ndarray, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Some lessons, and each lesson's weight. Most are learned early, so the hard ones are drawn more often.

    The weights undo that preference, so that the expected gradient is the same (Katharopoulos & Fleuret, 2018).
    """
    chances = np.sqrt(hardness.clip(max=np.quantile(hardness, 0.9))) + 1e-6
    chances += chances.mean() / 4
    chances /= chances.sum()
    return random.choice(len(chances), count, replace=False, p=chances), ROUND / np.minimum(count * chances, 1)


def _optimiser(*groups: tuple[Iterable[torch.Tensor], float]) -> torch.optim.Optimizer:
    """For some weights and their highest learning rate."""
    settings = [{"params": list(weights), "peak": rate} for weights, rate in groups]
    return torch.optim.AdamW(settings, weight_decay=DECAY, fused=True)
