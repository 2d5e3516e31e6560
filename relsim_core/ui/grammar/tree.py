"""A parse tree as positioned HTML, which takes the page's colours in either theme."""

from html import escape
from typing import NamedTuple

from relsim_core.grammar.tree import Tree, cluster_name
from relsim_core.models.maxent.features import Parsed
from relsim_core.ui.pickable import attributes

# In pixels.
_CHARACTER, _PADDING, _LABEL = 7, 10, 18
_TALLEST, _LOWEST_ROW, _HIGHEST_ROW = 300, 25, 44


class _Node(NamedTuple):
    start: int
    """Its first word."""
    x: float
    level: int
    """Rows above the tags."""


def tree_html(parsed: Parsed, selected: str = "") -> str:
    """A click on a word's cluster picks its name."""
    tree, names = parsed.tree, parsed.tree.cluster_names
    centres, width = [], 0.0
    for word, name in zip(tree.words, names, strict=True):
        column = _CHARACTER * max(len(word), len(name), 5) + _PADDING
        centres.append(width + column / 2)
        width += column

    phrases = _place_phrases(tree, centres)
    levels = max((parent.level for _, parent, _ in phrases), default=0)
    row = min(max(_TALLEST // max(levels, 1), _LOWEST_ROW), _HIGHEST_ROW)

    parts = []
    for name, parent, children in phrases:
        top = (levels - parent.level) * row
        fork = top + (_LABEL + row) // 2
        parts.append(_text(name, parent.x, top, "phrase"))
        parts.append(_line(parent.x, top + _LABEL, 1, fork - top - _LABEL))
        parts.append(_line(children[0].x, fork, children[-1].x - children[0].x, 1))
        parts += [_line(child.x, fork, 1, (levels - child.level) * row - fork) for child in children]
    for i, (word, name, x) in enumerate(zip(tree.words, names, centres, strict=True)):
        role = " relsim-modifier" if i in parsed.modifier else " relsim-head" if i in parsed.head else ""
        marks = attributes(name, name == selected, f"Show the words of {name}")
        parts.append(_text(name, x, levels * row, "tag between" if i in parsed.between else "tag", marks))
        parts.append(_text(word, x, levels * row + _LABEL + 4, f"word{role}"))
    size = f"width:{width:.0f}px;height:{levels * row + 2 * _LABEL + 12}px"
    return f'<div class="relsim-tree-frame"><div class="relsim-tree" style="{size}">{"".join(parts)}</div></div>'


def _place_phrases(tree: Tree, centres: list[float]) -> list[tuple[str, _Node, list[_Node]]]:
    """Each phrase's name, its node and its children's. A parent stands midway over them, a row above the highest."""
    without_parent: list[_Node] = []
    placed, next_word = [], 0
    for label, start, end, cluster in tree.phrases:  # Children come before their parent.
        without_parent += [_Node(word, centres[word], 0) for word in range(next_word, end)]
        next_word = end
        children = [node for node in without_parent if node.start >= start]
        parent = _Node(start, (children[0].x + children[-1].x) / 2, 1 + max(node.level for node in children))
        without_parent[-len(children) :] = [parent]
        placed.append((cluster_name(label, cluster), parent, children))
    return placed


def _text(text: str, x: float, y: float, kind: str, marks: str = "") -> str:
    return f'<span class="{kind}" style="left:{x:.0f}px;top:{y}px"{marks}>{escape(text)}</span>'


def _line(x: float, y: float, width: float, height: float) -> str:
    return f'<i style="left:{x:.0f}px;top:{y}px;width:{width:.0f}px;height:{height}px"></i>'
