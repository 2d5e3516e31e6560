"""A titled table of results, to show or to put in a paper."""

from dataclasses import dataclass

import pandas as pd

from relsim_core.data.spreadsheet import table_to_csv
from relsim_core.evaluation.scorers import Scored

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{
            "<": r"\textless{}",
            ">": r"\textgreater{}",
            "|": r"\textbar{}",
            "[": "{[}",
            "]": "{]}",
            "*": "{*}",
        },
        **{"Δ": r"$\Delta$", "†": r"$\dagger$", "χ": r"$\chi$", "²": "$^2$", "λ": r"$\lambda$"},
    }
)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Short, and fit for a file name."""
    title: str
    frame: pd.DataFrame
    note: str = ""
    decimals: int = 1

    def decimals_of(self, column: str) -> int:
        """A column named `p`, or ending in it, holds p-values."""
        return 4 if column.split()[-1:] == ["p"] else self.decimals

    def formatted(self) -> pd.DataFrame:
        def text(value: object, decimals: int) -> str:
            return "" if pd.isna(value) else f"{value:.{decimals}f}" if isinstance(value, float) else str(value)

        return pd.DataFrame(
            {name: [text(value, self.decimals_of(name)) for value in values] for name, values in self.frame.items()}
        )

    def to_text(self) -> str:
        return "\n".join(part for part in (self.title, self.formatted().to_string(index=False), self.note) if part)

    def to_csv(self) -> bytes:
        return table_to_csv(self.frame.round({name: self.decimals_of(name) for name in self.frame}))

    def to_latex(self) -> str:
        """For the booktabs package."""
        cells = self.formatted().map(_escape).rename(columns=_escape)
        alignment = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in self.frame.dtypes)
        return cells.style.hide(axis="index").to_latex(
            column_format=alignment, hrules=True, caption=_escape(f"{self.title}. {self.note}".strip())
        )


def relation_table(scored: Scored) -> Table:
    frame = pd.DataFrame([{"relation": name, **row} for name, row in scored.by_relation().items()])
    return Table("relations", "By relation", frame.rename(columns={"f1": "F1"}), decimals=2)


def _escape(text: str) -> str:
    return text.translate(_LATEX)
