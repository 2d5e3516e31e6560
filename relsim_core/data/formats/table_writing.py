"""A dataset as a table: in RelSim's own columns, or in those of the tables that it came from."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.documents import SourceTable
from relsim_core.data.formats.columns import ROLES, TYPE_ROLES, free_name, is_reserved
from relsim_core.data.formats.output import Row, named_notes, rows_of
from relsim_core.data.label_case import AS_WRITTEN
from relsim_core.data.markup import tagged
from relsim_core.data.records import LABEL_SOURCE, PART_NAMES, clean_label

Added = Mapping[str, Mapping[str, str]]
"""By `Example.uid`, the cells of further columns."""
Column = tuple[str, int]
"""A header, and how many columns before it have the same."""
Cells = list[list[str]]
"""The header, then the rows."""


def standard_table(dataset: Dataset) -> Cells:
    rows = [_standard_cells(row) | named_notes(row.example.notes, is_reserved) for row in rows_of(dataset)]
    header = list(dict.fromkeys(["id", "sentence", "modifier", "head", "label", *(x for row in rows for x in row)]))
    return [header, *([row.get(name, "") for name in header] for row in rows)]


def _standard_cells(row: Row) -> dict[str, str]:
    e = row.example
    sentence = tagged(e) if e.has_sentence else ""
    cells = {"id": row.id, "sentence": sentence, "modifier": e.modifier, "head": e.head, "label": e.label or ""}
    return cells | row.place | {role: type for role, type in zip(TYPE_ROLES, e.types, strict=True) if type}


def can_give_back(dataset: Dataset) -> bool:
    """Whether its examples are rows of tables, each at most once."""
    from_rows = {document.id for document in dataset.documents if document.row}
    uses = Counter(example.document for example in dataset.examples if example.document in from_rows)
    return bool(dataset.tables) and max(uses.values(), default=0) == 1


def earlier_additions(names: Sequence[str]) -> Sequence[str]:
    """The columns that an earlier export added. They stand from `label source` on, and new values replace theirs."""
    return names[names.index(LABEL_SOURCE) :] if LABEL_SOURCE in names else ()


def added_names(added: Added, taken: Collection[str]) -> dict[str, str]:
    """The header for each added column, which is none of those taken."""
    wanted = dict.fromkeys(name for cells in added.values() for name in cells)
    return {name: free_name(name, taken) for name in wanted}


def table_as_given(dataset: Dataset, added: Added) -> Cells:
    """The user's rows in their order, with their headers and cells. Only what has changed since is rewritten."""
    sheet = _Sheet(dataset.tables)
    sources = {document.id: document.row for document in dataset.documents}
    rows = rows_of(dataset)
    rows.sort(key=lambda row: sources.get(row.example.document) or (len(dataset.tables), 0))
    written = [sheet.cells(row, sources.get(row.example.document)) for row in rows]
    earlier = {name for table in dataset.tables for name in earlier_additions(table.header)}
    names = added_names(added, {name for name, _ in sheet.columns} - earlier)
    for row, cells in zip(rows, written, strict=True):
        for name, value in added.get(row.example.uid, {}).items():
            cells[names[name], 0] = value
    used = {column for cells in written for column, value in cells.items() if value}
    columns = list(dict.fromkeys([*sheet.columns, *((name, 0) for name in names.values() if (name, 0) in used)]))
    return [[name for name, _ in columns], *([cells.get(column, "") for column in columns] for cells in written)]


class _Sheet:
    """The columns of one or more tables side by side. Those with the same role, or else header, are one."""

    def __init__(self, tables: Sequence[SourceTable]) -> None:
        self.tables = tables
        self.columns: dict[Column, None] = {}
        self.roles: dict[str, Column] = {}
        self.layouts = [self._layout(table) for table in tables]

    def _layout(self, table: SourceTable) -> list[Column]:
        role_of = {position: role for role, position in table.roles}
        width = max(len(table.header), max(map(len, table.rows), default=0), max(role_of, default=0) + 1)
        header = table.header or [role_of.get(i, f"column {i + 1}") for i in range(width)]
        layout: list[Column] = []
        for position, name in enumerate([*header, *[""] * (width - len(header))]):
            role = role_of.get(position, "")
            column = self.roles.get(role)
            if column is None:
                taken = {*layout, *(self.columns if role else self.roles.values())}
                column = next((name, n) for n in range(len(taken) + 1) if (name, n) not in taken)
            if role:
                self.roles[role] = column
            layout.append(column)
        self.columns |= dict.fromkeys(layout)
        return layout

    def cells(self, row: Row, source: tuple[int, int] | None) -> dict[Column, str]:
        """An example that is no table's row, as one marked later is, gets a row of its own."""
        if source is None:
            standard = _standard_cells(row)
            needed = ("sentence",) if row.example.has_sentence else ("modifier", "head")
            filled = [role for role in (*ROLES, *TYPE_ROLES) if role in self.roles or role in (*needed, *row.place)]
            return {self._column(role): standard.get(role, "") for role in dict.fromkeys([*filled, "label"])}
        cells = dict(zip(self.layouts[source[0]], self.tables[source[0]].rows[source[1]], strict=False))
        said = {role: cells.get(column, "").strip() for role, column in self.roles.items()}
        if not _says_label(said.get("label", ""), row.example):
            cells[self._column("label")] = row.example.label or ""
        if "id" in self.roles and len(self.tables) > 1 and said["id"] != row.id:
            cells[self.roles["id"]] = row.id
        if "task" in row.place and not said.get("task") and len(self.tables) > 1:
            cells[self._column("task")] = row.place["task"]
        part = PART_NAMES.get(said.get("split", "").casefold(), "").replace("unlabelled", "train")
        if part != row.example.part and (part or "split" in row.place):
            cells[self._column("split")] = row.example.part
        return cells

    def _column(self, role: str) -> Column:
        if role not in self.roles:
            self.roles[role] = (free_name(role, {name for name, _ in self.columns}), 0)
            self.columns[self.roles[role]] = None
        return self.roles[role]


def _says_label(cell: str, example: Example) -> bool:
    written = clean_label(cell)
    if written == example.label:
        return True
    return (AS_WRITTEN, written) in example.notes and str(written).casefold() == str(example.label).casefold()
