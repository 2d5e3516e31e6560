import io
import re

import pandas as pd

from relsim_core.evaluation.tables import Table, p_text
from relsim_core.ui import charts


def test_latex_escapes_text():
    table = Table("t", "50% & more", pd.DataFrame({"a_b": ["\\input{x} $1"], "Δ": [1.25], "p": [0.01234]}))
    assert r"\caption{50\% \& more" in table.to_latex()
    assert r"\textbackslash{}input\{x\} \$1 & 1.2 & 0.0123 \\" in table.to_latex()


def test_every_output_rounds_alike_and_no_p_is_zero():
    table = Table("t", "T", pd.DataFrame({"score": [76.25, 0.35, -0.01], "p": [3e-9, 0.5, 1.0]}))
    expected = [["76.2", "<0.0001"], ["0.3", "0.5000"], ["0.0", "1.0000"]]
    assert table.formatted().to_numpy().tolist() == expected
    assert pd.read_csv(io.BytesIO(table.to_csv()), dtype=str).to_numpy().tolist() == expected
    assert table.records()[0] == {"score": 76.25, "p": 3e-9}
    assert p_text(3e-9) == "p < 0.0001"


def test_a_large_table_is_split_and_loses_no_cell():
    frame = pd.DataFrame({"task": [f"task{row}" for row in range(60)]})
    frame = frame.assign(**{f"column {c}": [1000.0 * c + row for row in range(60)] for c in range(1, 21)})
    latex = Table("t", "T", frame).to_latex()
    assert sorted(map(float, re.findall(r"\d{4,}\.0", latex))) == sorted(frame.iloc[:, 1:].to_numpy().ravel())
    for tabular in re.findall(r"\\midrule\n(.*?)\\bottomrule", latex, re.DOTALL):
        rows = tabular.splitlines()
        assert len(rows) <= 49 and all(row.startswith("task") and row.count("&") <= 13 for row in rows)


def test_every_kind_of_chart_saves_as_svg_and_pdf():
    frame = pd.DataFrame({"system": ["<b>"], "score": [50.0], "low": [40.0], "high": [60.0]})
    drawn = [
        charts.bar_chart({"<b>": 1.0}, "share"),
        charts.paired_bar_chart({"wrong": {"<b>": 1.0}, "right": {"<b>": 2.0}}, "share", ["red", "blue"]),
        charts.interval_chart(frame, "system", "score", "accuracy"),
        charts.line_chart([0, 1], [2, 3], "<b>", "y"),
        charts.weight_triangle({(0, 0): 1.0, (10, 0): 2.0}, "<b>"),
        charts.matrix_chart(["<b>"], ["<b>"], {(0, 0): 3}),
    ]
    for chart in drawn:
        assert "&lt;b&gt;</text>" in charts.to_svg(chart)
    assert charts.to_pdf(drawn[0]).startswith(b"%PDF")
