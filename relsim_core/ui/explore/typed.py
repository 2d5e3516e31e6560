"""A typed example. Its text, arguments and types all stand in the URL."""

from dataclasses import replace

import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.data.markup import tagged
from relsim_core.data.typed import parse_typed, word_spans
from relsim_core.errors import RelSimError
from relsim_core.text.tags import shipped_tagger
from relsim_core.ui import url_state
from relsim_core.ui.stepper import forget_details

_MAX_TYPED = 2000
_ROLES = {"modifier": "The relation's first argument.", "head": "The relation's second argument."}


def edit(example: Example) -> None:
    """Open a copy of this example for typing."""
    text = tagged(example) if example.has_sentence else f"{example.modifier}, {example.head}"
    types = {f"{role}-type": name or None for role, name in zip(_ROLES, example.types, strict=True)}
    url_state.put(mode="Type", typed=text, **types)


def text_box(hint: str) -> str:
    text = url_state.text(
        "Two nouns or a sentence", "typed", _retyped, placeholder=hint, max_chars=_MAX_TYPED, **url_state.UNLABELLED
    )
    return text.strip()[:_MAX_TYPED]


def typed_example(task: Task, text: str) -> Example:
    """Draws boxes for what the text leaves open: which words are the arguments, and their types."""
    example = parse_typed(text)
    known_types = sorted({name for trained in task.train for name in trained.types} - {""})
    if example and not known_types:
        return example
    with st.container(horizontal=True):
        example = example or _choose_arguments(text)
        if not known_types:
            return example
        about = "The training data gives each mention a type, and the system may rely on it."
        modifier, head = (
            url_state.choice(f"{role.capitalize()}'s type", known_types, f"{role}-type", "", help=about)
            for role in _ROLES
        )
    return replace(example, types=(modifier, head))


def _retyped() -> None:
    url_state.put(modifier=None, head=None)
    forget_details()


def _choose_arguments(text: str) -> Example:
    spans = {str(number): span for number, span in enumerate(word_spans(text), 1)}
    words = [text[slice(*span)] for span in spans.values()]

    def name(number: str) -> str:
        word = words[int(number) - 1]
        return f"{word} (word {number})" if words.count(word) > 1 else word

    defaults = {role: str(position + 1) for role, position in zip(_ROLES, _likely_arguments(words), strict=True)}
    modifier, head = (
        url_state.choice(
            role.capitalize(), list(spans), role, defaults[role], then=forget_details, format_func=name, help=about
        )
        for role, about in _ROLES.items()
    )
    if modifier == head:
        raise RelSimError("Choose two different words.")
    return Example("", text, spans[modifier], spans[head])


def _likely_arguments(words: list[str]) -> list[int]:
    """The first two nouns that no other noun follows or, failing those, the first and the last word."""
    (tags,) = shipped_tagger().tag([words])
    is_noun = [tag.startswith("NN") for tag in [*tags, "end"]]
    heads = [position for position in range(len(words)) if is_noun[position] and not is_noun[position + 1]]
    return heads[:2] if len(heads) > 1 else [0, len(words) - 1]
