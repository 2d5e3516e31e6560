"""What the system says of one example."""

import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.models.base import Explanation
from relsim_core.ui.frame import link_to
from relsim_core.ui.text import chip
from relsim_core.ui.view import View


def explained(view: View, target: Example | int) -> Explanation | None:
    """Show the prediction beside the label. None where there are too few labels to learn from."""
    task = view.task
    if len(task.labels) < 2:
        link_to("Annotate", "Predictions need examples of two labels. Label some")
        return None
    system = view.run().system
    with st.spinner("Reading the example. The first new one loads the language model."):
        explanation = system.explain(target)
    example = target if isinstance(target, Example) else task.train[target]
    chips = [_prediction(task, example, explanation)]
    if example.label is not None:
        chips.append(chip(f"Label: {label_text(task, example.label)}"))
    if any(example.types):
        chips.append(chip(" → ".join(example.types), tooltip="The types of the modifier and the head"))
    if not isinstance(target, Example):
        chips.append(chip(system.held_out_method, tooltip="A training example, predicted without its own label"))
    chips += [chip(f"{name}: {value}", "note", f"{value} (never used as a feature)") for name, value in example.notes]
    st.html(f'<div class="relsim-verdict">{"".join(chips)}</div>')
    return explanation


def is_yes_or_no(task: Task) -> bool:
    """Whether it asks if one relation holds, as those of SemEval-2007 do."""
    return task.labels == ("false", "true")


def label_text(task: Task, label: str | None) -> str:
    """`true` says little without the relation's name."""
    if not is_yes_or_no(task):
        return str(label)
    return task.name if label == "true" else f"not {task.name}"


def _prediction(task: Task, example: Example, explanation: Explanation) -> str:
    text = f"Predicted: {label_text(task, explanation.label)}, {explanation.confidence:.0%} sure"
    if example.label is None:
        return chip(text, "right")
    return chip(f"✓ {text}", "right") if example.label == explanation.label else chip(f"✗ {text}", "wrong")
