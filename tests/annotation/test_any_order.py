"""Whatever users do to two datasets of the same sentences, in any order, no label is lost or crossed."""

import random
from dataclasses import dataclass, field

import pytest

from relsim_core.annotation.decisions import rename_labels
from relsim_core.workspace import library
from relsim_core.workspace.importing import import_dataset, update_dataset
from relsim_core.workspace.loading import load_dataset
from tests.annotation.tasks import exported, set_label, write_rows

LABELS = ["a", "b", "c"]


@dataclass
class User:
    """Works on one dataset, and knows which label each row should have. Rows go by the number in their nouns."""

    workspace: object
    name: str
    has_ids: bool
    by_path: bool
    random: random.Random
    rows: list = field(default_factory=list)
    """The source file."""
    deleted: list = field(default_factory=list)
    expected: dict = field(default_factory=dict)
    names: dict = field(default_factory=lambda: {label: label for label in LABELS})
    """What each label of the source file is called now."""
    numbers: int = 0

    @property
    def data(self):
        return f"{self.name}.csv" if self.by_path else self.name

    def new_row(self, label):
        number = self.numbers = self.numbers + 1
        self.expected[number] = self.names.get(label, "")
        sentence = f"The <e1>thing{number}</e1> lay by the <e2>item{number}</e2> all day."
        return ({"id": str(number)} if self.has_ids else {}) | {"sentence": sentence, "label": label}

    def start(self):
        # The first rows stay as they are, so every label stays in use.
        self.rows = [self.new_row(label) for label in [*LABELS, "a", "b", "", "", "", ""]]
        write_rows(f"{self.name}.csv", self.rows)
        if not self.by_path:
            import_dataset(f"{self.name}.csv", self.name)
        self.label()

    def save(self):
        write_rows(f"{self.name}.csv", self.rows)
        if not self.by_path:
            update_dataset(f"{self.name}.csv", self.name)

    def some_row(self):
        return self.random.choice([row for row in self.rows if number_of(row) > len(LABELS)])

    def label(self):
        dataset, number = load_dataset(self.data), number_of(self.some_row())
        example = next(example for example in dataset.examples if example.modifier == f"thing{number}")
        self.expected[number] = self.random.choice(list(self.names.values()))
        set_label(self.workspace, dataset, example, self.expected[number])

    def fix_a_typo(self):
        row = self.some_row()
        row["sentence"] = (
            row["sentence"].replace(" lay", " lays") if " lay " in row["sentence"] else "  " + row["sentence"]
        )
        self.save()

    def edit_a_label(self):
        row = self.some_row()
        row["label"] = self.random.choice([label for label in self.names if label != row["label"]])
        self.expected[number_of(row)] = self.names[row["label"]]
        self.save()

    def add_delete_and_shuffle(self):
        self.rows.remove(row := self.some_row())
        self.deleted.append(row)
        self.rows.append(self.new_row(""))
        self.random.shuffle(self.rows)
        self.save()

    def bring_a_row_back(self):
        if self.deleted:
            self.rows.append(self.deleted.pop(0))
            self.save()

    def rename_a_label(self):
        label = self.random.choice(list(self.names))
        old, new = self.names[label], f"{self.names[label]}x"
        rename_labels(self.workspace, load_dataset(self.data), [old], new)
        self.names[label] = new
        self.expected = {number: new if label == old else label for number, label in self.expected.items()}

    def edit_an_export(self):
        """The export becomes the source file. Rows that were deleted before are gone for good."""
        self.rows, self.deleted = exported(self.data), []
        self.names = {name: name for name in self.names.values()}
        row = self.some_row()
        row["label"] = self.expected[number_of(row)] = self.random.choice(list(self.names))
        blank = dict.fromkeys(self.rows[0], "")
        self.new_row = lambda label: blank | User.new_row(self, label)
        self.save()

    def remove_and_restore(self):
        id = library.remove_dataset(self.workspace, self.name)
        namesake = import_dataset(f"{self.name}.csv", self.name)
        set_label(self.workspace, namesake, namesake.examples[0], "stray")
        library.remove_dataset(self.workspace, self.name)
        library.restore_dataset(self.workspace, id)

    def check(self):
        found = [(number_of(row), row["label"]) for row in exported(self.data)]
        assert found == [(number_of(row), self.expected[number_of(row)]) for row in self.rows]


def number_of(row):
    return int(row["sentence"].partition("thing")[2].partition("<")[0])


STEPS = [
    *[User.label] * 3,
    User.fix_a_typo,
    User.edit_a_label,
    User.add_delete_and_shuffle,
    User.bring_a_row_back,
    User.rename_a_label,
    User.edit_an_export,
    User.remove_and_restore,
]


@pytest.mark.parametrize("seed", range(4))
def test_no_label_is_lost_or_crossed(workspace, here, seed):
    chance = random.Random(seed)
    users = [User(workspace, "one", seed % 2 == 0, False, chance), User(workspace, "two", seed % 4 < 2, True, chance)]
    for user in users:
        user.start()
    for _ in range(30):
        user, step = chance.choice(users), chance.choice(STEPS)
        print(user.name, step.__name__)  # shown if it fails
        step(user)
        for user in users:
            user.check()
