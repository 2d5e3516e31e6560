"""A titled table of results, to show or to put in a paper. Every figure is rounded here, once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from relsim_core.data.spreadsheet import table_to_csv
from relsim_core.evaluation.latex import Column, latex_table
from relsim_core.evaluation.scorers import Scored

_SMALLEST_P = 0.0001


def number(value: float, decimals: int = 1) -> str:
    """Never `-0.0`."""
    return f"{value:z.{decimals}f}"


def p_text(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.4f}"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Short, and fit for a file name."""
    title: str
    frame: pd.DataFrame
    """Unrounded. A column named `p`, or ending in it, holds p-values."""
    note: str = ""
    decimals: int = 1
    signatures: Sequence[str] = ()
    """What the scores follow from, one for each run."""
    commands: Sequence[str] = ()
    """Those that give the scores again."""
    signed_by_row: bool = False
    """Whether those belong to the first rows, one each, and not to the whole table."""
    second_panel: str = ""
    """The column before which LaTeX splits the table, if it is too wide for a page."""

    def is_numeric(self, column: str) -> bool:
        return pd.api.types.is_numeric_dtype(self.frame[column])

    def formatted(self) -> pd.DataFrame:
        """The text of each cell, the same on the page, in the terminal and in every file."""
        return pd.DataFrame(
            {name: [self._text(name, value) for value in values] for name, values in self.frame.items()}
        )

    def records(self) -> list[dict[str, Any]]:
        """For JSON, unrounded."""
        return self.frame.astype(object).where(self.frame.notna(), None).to_dict("records")

    def to_text(self) -> str:
        return "\n".join(part for part in (self.title, self.formatted().to_string(index=False), self.note) if part)

    def to_csv(self) -> bytes:
        """The signature and command are columns, so that the file stays a plain table."""
        cells = self.formatted()
        for name, texts in (("signature", self.signatures), ("command", self.commands)):
            if any(texts):
                cells[name] = pd.Series(texts) if self.signed_by_row else " ; ".join(filter(None, texts))
        return table_to_csv(cells)

    def to_latex(self) -> str:
        columns = [
            Column(name, list(cells), self.is_numeric(name), name == self.second_panel)
            for name, cells in self.formatted().items()
        ]
        comments = [f"Signature: {line}" for line in self.signatures]
        comments += [f"Reproduce: {line}" for line in self.commands if line]
        return latex_table(columns, f"{self.title}. {self.note}".strip(), comments)

    def _text(self, column: str, value: Any) -> str:
        if pd.isna(value):
            return ""
        if not isinstance(value, float):
            return str(value)
        if column.split()[-1:] == ["p"]:
            return f"<{_SMALLEST_P}" if value < _SMALLEST_P else number(value, 4)
        return number(value, self.decimals)


def relation_table(scored: Scored) -> Table:
    frame = pd.DataFrame([{"relation": name, **row} for name, row in scored.by_relation().items()])
    return Table("relations", "By relation", frame.rename(columns={"f1": "F1"}), decimals=2)
