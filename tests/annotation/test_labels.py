from dataclasses import dataclass, replace

import pytest

from relsim_core.annotation import strikes
from relsim_core.annotation.label_set import Relation, define, label_set, parse_relations, relations_text
from relsim_core.annotation.labels import Changes, changes, corrected, judgements, settle, undo
from relsim_core.annotation.remarks import Remark, remarks, set_note, set_tags
from relsim_core.data.dataset import Task
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import Evidence, Vectors
from relsim_core.workspace.loading import load_dataset
from tests.annotation.tasks import make_task, sentence, set_label

TASK = make_task()
FIRST = TASK.train[0]


def label_of(task, example):
    return next(e.label for e in corrected(task).examples if e.key == example.key)


def relabel(task, label):
    return Task(task.name, tuple(replace(e, label=label(e)) for e in task.train))


def test_fixes_apply_and_new_labels_join_training():
    assert corrected(TASK) is TASK
    set_label(TASK, FIRST, FIRST.label)
    assert corrected(TASK) is TASK
    tokens = [set_label(TASK, e, "New") for e in (FIRST, TASK.test[0], TASK.unlabelled[3])]
    fixed = corrected(TASK)
    assert changes(TASK) == Changes(train=1, test=1, added=1)
    assert [e.id for e in fixed.train if e.label == "New"] == [FIRST.id, TASK.unlabelled[3].id]
    assert fixed.test[0].label == "New"
    assert fixed.unlabelled == TASK.unlabelled[:3] + TASK.unlabelled[4:]
    for token in tokens:
        undo(TASK, token)
    assert corrected(TASK) is TASK


def test_undo_brings_back_the_label_before():
    set_label(TASK, FIRST, "A")
    undo(TASK, set_label(TASK, FIRST, "B"))
    assert label_of(TASK, FIRST) == "A"


VERSIONS = {
    "reordered and renumbered": replace(TASK, train=tuple(replace(e, id=f"x{e.id}") for e in TASK.train[::-1])),
    "renamed": replace(TASK, name="other name"),
    "grown": Task("bigger", TASK.train + tuple(sentence(i) for i in range(100, 400))),
    "cut down": Task("smaller", TASK.train[:5]),
    "split anew": Task("toy", TASK.test + TASK.train[9:], TASK.train[:9]),
    "edited": relabel(TASK, lambda e: "Other" if e.id in ("1", "2") else e.label),
}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_label_follows_its_example(version):
    set_label(TASK, FIRST, "Other")
    assert label_of(VERSIONS[version], FIRST) == "Other"
    set_label(VERSIONS[version], TASK.train[4], "Part(e1,e2)")
    assert label_of(TASK, TASK.train[4]) == "Part(e1,e2)"


def test_another_question_about_the_same_sentences_is_kept_apart():
    causes = relabel(TASK, lambda e: str(e.label.startswith("Cause")))
    parts = relabel(TASK, lambda e: str(e.label.startswith("Part")))
    set_label(causes, FIRST, "False")
    set_label(causes, TASK.train[1], "Maybe")
    assert changes(causes).total == 2
    assert corrected(parts) is parts
    assert corrected(TASK) is TASK


def test_an_unlabelled_copy_can_get_another_label_set():
    copy = Task("copy", (), (), relabel(TASK, lambda e: None).train)
    set_label(TASK, TASK.train[1], "Other")
    for example, label in zip(copy.unlabelled, ["Other", "Red", "Blue"], strict=False):
        set_label(copy, example, label)
    assert (changes(TASK), changes(copy)) == (Changes(train=1), Changes(added=3))


def test_labels_follow_a_pool_that_joins_or_leaves_a_training_set():
    pool = Task("pool", (), (), TASK.unlabelled)
    set_label(pool, pool.unlabelled[0], "Other")
    set_label(TASK, pool.unlabelled[1], "Other")
    assert changes(TASK) == changes(pool) == Changes(added=2)


def test_one_shared_sentence_does_not_join_two_tasks():
    other = Task("toy", (FIRST, *(sentence(i) for i in range(100, 120))))
    set_label(TASK, FIRST, "Other")
    assert corrected(other) is other


def test_the_corrected_task_writes_to_the_same_place():
    for example in TASK.train:
        set_label(corrected(TASK), example, "New")
    assert changes(TASK).train == len(TASK.train)


def test_disagreements_go_to_the_majority_until_settled():
    set_label(TASK, FIRST, "A", "ann")
    set_label(TASK, FIRST, "B", "bob")
    assert label_of(TASK, FIRST) == FIRST.label
    set_label(TASK, FIRST, "B", "cy")
    assert (label_of(TASK, FIRST), list(judgements(TASK).disputed)) == ("B", [FIRST.key])
    settle(TASK, FIRST, "A", "dee")
    assert (label_of(TASK, FIRST), judgements(TASK).disputed) == ("A", {})
    assert judgements(TASK).votes[FIRST.key] == {"ann": "A", "bob": "B", "cy": "B"}
    set_label(TASK, FIRST, "C", "bob")
    assert (label_of(TASK, FIRST), list(judgements(TASK).disputed)) == ("A", [FIRST.key])


def test_tags_and_notes_are_kept_apart_and_can_be_cleared():
    set_tags(TASK, FIRST, ["idiom", " hard ", "", "idiom"])
    set_note(TASK, FIRST, "see 7 🙂")
    assert remarks(VERSIONS["renamed"]) == {FIRST.key: Remark(("hard", "idiom"), "see 7 🙂")}
    set_tags(TASK, FIRST, [])
    set_note(TASK, FIRST, "")
    assert remarks(TASK) == {}


@dataclass(frozen=True)
class FixedSource:
    title = unit = "fixed"
    vectors = Vectors.from_dicts({"tea": {"drink": 3, "dog": 1}, "pug": {"dog": 5}})

    def evidence(self, pairs, progress=None):
        return Evidence(self.vectors, self.vectors, self.vectors)


def test_a_strike_removes_one_term_of_one_vector_until_restored():
    source = FixedSource()
    for term in ("dog", "absent", "zebra"):
        strikes.strike("hypernyms", "tea", term)
    struck = strikes.with_strikes(source)
    evidence = struck.evidence([])
    assert (evidence.hypernyms["tea"], evidence.hypernyms["pug"]) == ({"drink": 3}, {"dog": 5})
    assert evidence.cohyponyms["tea"] == source.vectors["tea"] == {"drink": 3, "dog": 1}
    assert len({struck, strikes.with_strikes(struck), source}) == 2
    for one in strikes.strikes():
        strikes.restore(*one)
    assert strikes.with_strikes(struck) is source


def test_label_lists_as_people_type_them():
    relations = parse_relations("Cause: X causes Y: always \r\n\n per:title\nPart\tX is in Y\nother:", True)
    assert relations == [
        Relation("Cause", "X causes Y: always", True),
        Relation("per:title", "", True),
        Relation("Part", "X is in Y", True),
        Relation("other"),
    ]
    assert parse_relations(relations_text(relations), False) == relations
    for text, message in [("one", "at least two"), ("a\nA", "twice"), ("a\n: b", "no label")]:
        with pytest.raises(RelSimError, match=message):
            parse_relations(text, False)


def test_labels_in_use_stay_on_offer():
    define(TASK, [Relation("New", "mine"), Relation("Part", "in", True)])
    assert [relation.name for relation in label_set(TASK)] == ["New", "Part", "Cause", "Other"]


@pytest.mark.parametrize("name", ["sample", "sample-multiway"])
def test_every_semeval_label_has_a_definition(name):
    for task in load_dataset(name).tasks:
        assert all(relation.definition for relation in label_set(task))
        assert set(task.labels) <= {label for relation in label_set(task) for label in relation.labels}


def test_labels_given_to_a_file_in_mixed_letter_case_hold_once_it_is_read_in_one():
    train = tuple(replace(e, label=e.label.upper()) if i % 4 else e for i, e in enumerate(TASK.train))
    mixed = replace(TASK, train=train)
    example = next(e for e in TASK.train if e.label != "Other")
    set_label(mixed, example, "OTHER")
    assert judgements(TASK).final == {example.key: "Other"}
