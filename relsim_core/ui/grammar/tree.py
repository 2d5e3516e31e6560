"""A parse tree as positioned HTML, which takes the page's colours in either theme."""

from dataclasses import dataclass
from html import escape

from relsim_core.grammar.tree import cluster_name
from relsim_core.models.maxent.features import Parsed
from relsim_core.ui.pickable import attributes

_CHARACTER, _PADDING, _LABEL = 7, 10, 18
_TALLEST = 300
_ROWS = (25, 44)
STYLE = """
.relsim-tree-frame { overflow: auto; max-height: 520px; padding-bottom: 0.4rem; }
.relsim-tree { position: relative; margin: 0 auto; }
.relsim-tree > * { position: absolute; white-space: nowrap; line-height: 18px; }
.relsim-tree > i { background: #8b8fa3; }
.relsim-tree > span { transform: translateX(-50%); font-size: 12px; border-radius: 4px; padding: 0 3px; }
.relsim-tree > .word { font-size: 14px; }
.relsim-tree > .tag { background: #8b8fa326; }
.relsim-tree > .tag.between { background: color-mix(in srgb, var(--relation) 30%, transparent); font-weight: 600; }
.relsim-tree > .tag[aria-pressed] { outline: 2px solid var(--relation); }
"""


@dataclass(frozen=True)
class _Node:
    start: int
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

    waiting: list[_Node] = []
    families, position = [], 0
    for label, start, end, cluster in tree.phrases:
        waiting += [_Node(i, centres[i], 0) for i in range(position, end)]
        position = end
        children = [node for node in waiting if node.start >= start]
        parent = _Node(start, (children[0].x + children[-1].x) / 2, 1 + max(node.level for node in children))
        waiting[-len(children) :] = [parent]
        families.append((cluster_name(label, cluster), parent, children))
    levels = max((node.level for node in waiting), default=0)
    row = min(max(_TALLEST // max(levels, 1), _ROWS[0]), _ROWS[1])

    parts = []
    for name, parent, children in families:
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


def _text(text: str, x: float, y: float, kind: str, marks: str = "") -> str:
    return f'<span class="{kind}" style="left:{x:.0f}px;top:{y}px"{marks}>{escape(text)}</span>'


def _line(x: float, y: float, width: float, height: float) -> str:
    return f'<i style="left:{x:.0f}px;top:{y}px;width:{width:.0f}px;height:{height}px"></i>'
