"""Tables as LaTeX that fits a page. It needs the packages booktabs and graphicx."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

_SYMBOLS = {"Δ": r"$\Delta$", "†": r"$\dagger$", "χ": r"$\chi$", "²": "$^2$", "λ": r"$\lambda$", "→": r"$\to$"}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
        **{"\n": " ", "\r": " ", **_SYMBOLS},
    }
)
_MINUS = re.compile(r"\A-(?=\d)")
# In characters and lines of \footnotesize, on the page of LaTeX's `article`, which is 345 by 550 pt.
# The widest table is scaled down by a fifth there, and not at all across the two columns of a conference's page.
_PAGE_WIDTH, _PAGE_LINES, _COLUMN_GAP = 115, 49, 2
_HALF_PAGE_WIDTH, _CELL_WIDTH, _RULE_LINES = 52, 44, 2


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]
    numeric: bool
    opens_panel: bool = False
    """Whether a table that must be split is best split before it."""

    @property
    def header_lines(self) -> list[str]:
        """A long name is folded to the width of its cells."""
        return textwrap.wrap(self.name, max(6, self._cell_width), break_long_words=False, break_on_hyphens=False)

    @property
    def width(self) -> int:
        return max([self._cell_width, *map(len, self.header_lines)]) + _COLUMN_GAP

    @property
    def _cell_width(self) -> int:
        return min(max(map(len, self.cells), default=0), _CELL_WIDTH)


def latex_table(columns: Sequence[Column], caption: str, comments: Sequence[str] = ()) -> str:
    """A table too wide is split into panels that repeat its leading text columns, and one too long is continued."""
    panels = _panels(columns)
    floats: list[list[str]] = [[]]
    used = 0
    for panel in panels:
        for lines in _pages(panel):
            if floats[-1] and used + len(lines) + _RULE_LINES > _PAGE_LINES:
                floats.append([])
                used = 0
            floats[-1].append(_tabular(panel, lines))
            used += len(lines) + _RULE_LINES
    # In a paper of two columns, the starred form spans both.
    kind = "table*" if max(map(_width, panels)) > _HALF_PAGE_WIDTH else "table"
    parts = [f"% {' '.join(comment.splitlines())}" for comment in (r"\usepackage{booktabs,graphicx}", *comments)]
    for number, tabulars in enumerate(floats):
        parts += [rf"\begin{{{kind}}}", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"]
        parts.append(r"\addtocounter{table}{-1}\caption{Continued.}" if number else _caption(caption))
        parts += ["\n\\par\\medskip\n".join(tabulars), rf"\end{{{kind}}}"]
    return "\n".join(parts) + "\n"


def _caption(text: str) -> str:
    return rf"\caption{{{_escape(text)}}}"


def _width(columns: Sequence[Column]) -> int:
    return sum(column.width for column in columns)


def _panels(columns: Sequence[Column]) -> list[list[Column]]:
    leading = next((i for i, column in enumerate(columns) if column.numeric), len(columns))
    keys = list(columns[: min(max(leading, 1), 2)])
    panels, must_split = [list(keys)], _width(columns) > _PAGE_WIDTH
    for column in columns[len(keys) :]:
        is_full = _width([*panels[-1], column]) > _PAGE_WIDTH or (must_split and column.opens_panel)
        if is_full and len(panels[-1]) > len(keys):
            panels.append(list(keys))
        panels[-1].append(column)
    return panels


def _pages(panel: Sequence[Column]) -> list[list[Sequence[str]]]:
    """The lines of each page. A long cell takes several."""
    pages: list[list[Sequence[str]]] = [[]]
    for row in zip(*(column.cells for column in panel), strict=True):
        lines = list(zip_longest(*(textwrap.wrap(cell, _CELL_WIDTH) or [""] for cell in row), fillvalue=""))
        if pages[-1] and len(pages[-1]) + len(lines) > _PAGE_LINES:
            pages.append([])
        pages[-1] += lines
    return pages


def _tabular(panel: Sequence[Column], lines: Sequence[Sequence[str]]) -> str:
    alignment = "".join("r" if column.numeric else "l" for column in panel)
    from_below = zip_longest(*(reversed(column.header_lines) for column in panel), fillvalue="")
    header = list(from_below)[::-1]
    rows = [r"\toprule", *map(_row, header), r"\midrule", *map(_row, lines), r"\bottomrule"]
    # Widths in characters are estimates, so what is still too wide is scaled down.
    opening = rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{\begin{{tabular}}{{{alignment}}}"
    return "\n".join([opening, *rows, r"\end{tabular}}"])


def _row(cells: Sequence[str]) -> str:
    return " & ".join(_MINUS.sub("$-$", _escape(cell)) for cell in cells) + r" \\"


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)
