"""The triangle of `w_mod`, `w_head` and `w_rel`, a hexagon for each of its 66 grid points."""

import math
from collections.abc import Callable

from relsim_core.ui.theme import ROLE_COLOURS

_STEP = 28
_RISE = _STEP * math.sqrt(3) / 2
_LEFT, _TOP = 24, 38
_HEXAGON = " ".join(
    f"{0.55 * _STEP * math.sin(n * math.pi / 3):.1f},{0.55 * _STEP * math.cos(n * math.pi / 3):.1f}" for n in range(6)
)


def triangle(attributes: Callable[[int, int], str]) -> str:
    """SVG. `attributes` gives a cell's markup from its `w_mod` and `w_head` in tenths."""
    cells = (
        f'<polygon points="{_HEXAGON}" data-mod="{mod}" data-head="{head}" {attributes(mod, head)} transform='
        f'"translate({_LEFT + _STEP * (head + (10 - mod - head) / 2):.1f} {_TOP + _RISE * (mod + head):.1f})"/>'
        for mod in range(11)
        for head in range(11 - mod)
    )
    width, bottom = 2 * _LEFT + 10 * _STEP, _TOP + 10 * _RISE + 32
    corners = (
        (width / 2, 14, "middle", "relation"),
        (4, bottom, "start", "modifier"),
        (width - 4, bottom, "end", "head"),
    )
    names = (
        f'<text x="{x}" y="{y:.0f}" text-anchor="{anchor}" fill="{ROLE_COLOURS[role]}">{role}</text>'
        for x, y, anchor, role in corners
    )
    return f'<svg class="relsim-triangle" viewBox="0 0 {width} {bottom + 6:.0f}">{"".join(cells)}{"".join(names)}</svg>'
