"""Match the answers in a user's file to a dataset's examples, and say what does not match."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.decoding import best_reading
from relsim_core.data.prediction_files import Answer
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import scored_part
from relsim_core.evaluation.scorers import answer_id, spellings
from relsim_core.models.predictions import Predictions
from relsim_core.wording import counted, some

_HEADERS = {"prediction", "predicted", "pred", "label"}


@dataclass(frozen=True, eq=False)
class Matched:
    examples: Sequence[Example]
    predictions: Predictions
    """One for each of `examples`."""
    missing: Sequence[str]
    """The ids of the scored examples that have no answer. They count as wrong."""
    extra: Sequence[str]
    repeated: Sequence[str]
    unknown_labels: Sequence[str]

    @property
    def remarks(self) -> list[str]:
        findings = (
            (self.missing, "scored example", "without an answer, counted as missed"),
            (self.extra, "id", "not in the data, left out"),
            (self.repeated, "id", "repeated with the same label, counted once"),
            (self.unknown_labels, "label", "not in the data, counted as wrong"),
        )
        return [f"{counted(len(found), noun)} {fate}: {some(found)}." for found, noun, fate in findings if found]


def answers_in_order(name: str, content: bytes, dataset: Dataset) -> list[Answer] | None:
    """For a file with a label on each line and no ids, as TACRED's scorer takes. None for any other file."""
    text, labels = str(best_reading(content) or ""), {label.casefold() for label in dataset_labels(dataset)}
    lines = [line.strip().strip('"') for line in text.splitlines() if line.strip()]
    if lines and lines[0].casefold() in _HEADERS - labels:
        del lines[0]
    if not lines or not all(line.casefold() in labels for line in lines):
        return None
    if len(dataset.tasks) > 1 or not all(document.single_pair for document in dataset.documents):
        raise RelSimError(f"{name} has no ids, and {dataset.name}'s examples have no one order. Add a column of ids.")
    (task,) = dataset.tasks
    scored = scored_part(task)[1]
    examples = next((part for part in (scored, task.dev) if len(part) == len(lines)), None)
    if examples is None:
        raise RelSimError(
            f"{name} has no ids, so it needs a line for each of the {len(scored):,} examples that are scored, "
            f"and it has {len(lines):,}."
        )
    return [Answer(f"label {n}", x.id, label) for n, (x, label) in enumerate(zip(examples, lines, strict=True), 1)]


def match_answers(answers: Sequence[Answer], dataset: Dataset, name: str) -> Matched:
    """`name` is the file's, for messages and as the predictions' origin."""
    answer_of, repeated = _by_id(answers, dataset, name)
    scored = {answer_id(dataset, task, x): x for task in dataset.tasks for x in scored_part(task)[1]}
    example_of = _examples_by_id(dataset, scored, set(answer_of))
    found = [id for id in answer_of if id in example_of]
    if not found:
        raise RelSimError(
            f"No id in {name} is one of {dataset.name}'s. The file has {some(answer_of, 3) or 'no answers'}; "
            f"the data has {some(scored or example_of, 3)}."
        )
    examples, given = [example_of[id] for id in found], [answer_of[id] for id in found]

    labels = dataset_labels(dataset)
    symmetric = {relation for task in dataset.tasks for relation in task.symmetric}
    named = {answer.label for answer in given} | {label for answer in given for label in answer.probabilities or ()}
    spelled = spellings(named, labels, symmetric)
    answered = {spelled[answer.label] for answer in given}
    if labels and answered.isdisjoint(labels):
        raise RelSimError(
            f"No label in {name} is one of {dataset.name}'s. The file has {some(sorted(answered), 3)}; "
            f"the data has {some(labels, 3)}."
        )
    classes = tuple(sorted({*labels, *spelled.values()}))
    column = {label: classes.index(spelling) for label, spelling in spelled.items()}
    chosen = np.array([column[answer.label] for answer in given])
    probabilities = _probabilities(given, column, len(classes), name)
    predictions = Predictions(classes, chosen, probabilities, tuple(x.uid for x in examples), name)
    _refuse_the_key(predictions, examples, given)

    matched = set(predictions.ids)
    missing = [id for id, example in scored.items() if example.uid not in matched]
    extra = [id for id in answer_of if id not in example_of]
    return Matched(examples, predictions, missing, extra, repeated, sorted(answered - set(labels)) if labels else [])


def dataset_labels(dataset: Dataset) -> list[str]:
    return sorted({example.label for example in dataset.examples if example.label is not None})


def _by_id(answers: Sequence[Answer], dataset: Dataset, name: str) -> tuple[dict[str, Answer], list[str]]:
    """A blank label is no answer. Two labels for one id leave no way to know which is meant."""
    answer_of: dict[str, Answer] = {}
    repeated = []
    for answer in answers:
        if not answer.label:
            continue
        id = f"{answer.task}:{answer.id}" if answer.task and len(dataset.tasks) > 1 else answer.id
        first = answer_of.setdefault(id, answer)
        if first.label != answer.label:
            remedy = " With several tasks, write ids as TASK:ID, or add a column named task."
            raise RelSimError(
                f"{name}, {answer.place}: the id {id!r} is repeated with {answer.label!r}, and has {first.label!r} on "
                f"{first.place}. Keep one.{remedy if len(dataset.tasks) > 1 else ''}"
            )
        if first is not answer:
            repeated.append(id)
    return answer_of, list(dict.fromkeys(repeated))


def _examples_by_id(dataset: Dataset, scored: dict[str, Example], wanted: set[str]) -> dict[str, Example]:
    """Parts may number their examples from the same start. The part that fits the `wanted` ids best owns them."""
    parts = [scored]
    for part in ("unlabelled", "dev", "train"):
        parts.append({answer_id(dataset, task, x): x for task in dataset.tasks for x in getattr(task, part)})

    def fit(part: dict[str, Example]) -> tuple[bool, bool, int]:
        shared = len(wanted & part.keys())
        # A file with a few stray ids is still for the scored part, though a larger part may have those ids too.
        return wanted == part.keys(), part is scored and shared > len(wanted) / 2, shared

    parts.sort(key=fit, reverse=True)
    example_of: dict[str, Example] = {}
    for examples in reversed(parts):
        example_of |= examples
    return example_of


def _probabilities(answers: Sequence[Answer], column: dict[str, int], classes: int, name: str) -> np.ndarray | None:
    """Known only if every answer has them. Given a confidence alone, the other labels share the rest evenly."""
    if all(answer.probabilities for answer in answers):
        table = np.full((len(answers), classes), -np.inf)
        for row, answer in enumerate(answers):
            for label, value in (answer.probabilities or {}).items():
                table[row, column[label]] = value
        if (table[np.isfinite(table)] < 0).any():  # logits or logarithms
            return softmax(table, axis=1)
        table = table.clip(0)
        if len(named := {column[label] for answer in answers for label in answer.probabilities or ()}) == 1:
            # As for a binary task, which needs only the positive label's.
            return _with_the_rest_shared(np.array([*named]), table.max(axis=1).clip(max=1), classes)
        return table / table.sum(axis=1, keepdims=True).clip(1e-12)
    if any(answer.confidence is None for answer in answers):
        return None
    confidence = np.array([answer.confidence for answer in answers], float)
    if confidence.min() < 0 or confidence.max() > 100:
        raise RelSimError(f"The confidences in {name} must be from 0 to 1, or percentages. Drop or rename that column.")
    shares = confidence / 100 if confidence.max() > 1 else confidence
    return _with_the_rest_shared(np.array([column[answer.label] for answer in answers]), shares, classes)


def _with_the_rest_shared(columns: np.ndarray, shares: np.ndarray, classes: int) -> np.ndarray:
    table = np.repeat(((1 - shares) / max(classes - 1, 1))[:, None], classes, axis=1)
    table[np.arange(len(shares)), columns] = shares
    return table


def _refuse_the_key(predictions: Predictions, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
    """A table of gold labels beside a model's probabilities would otherwise score 100."""
    if predictions.probabilities is None or not answers[0].probabilities:
        return
    contradicted = predictions.confidence < predictions.probabilities.max(axis=1)
    if contradicted.any() and predictions.labels == [example.label for example in examples]:
        raise RelSimError(
            f"The labels in {predictions.origin} are the gold ones, and not the most probable. "
            "Add a column named prediction, or drop the column of labels."
        )
