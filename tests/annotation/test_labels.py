from dataclasses import replace

import pytest

from relsim_core.annotation.actions import commit
from relsim_core.annotation.decisions import last_decision, last_rename, rename_labels, settle, undo
from relsim_core.annotation.label_set import RelationLabel, define, label_set, parse_relations, relations_text
from relsim_core.annotation.tags import Remark, remarks, set_note, set_tags
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive
from relsim_core.data.documents import Document, Mention, Relation
from relsim_core.errors import RelSimError
from relsim_core.workspace.corrections import Changes, changes, corrected
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.loading import load_dataset
from tests.annotation.tasks import set_label


def now(workspace, dataset, example):
    found = next(e for e in corrected(workspace, dataset).examples if e.uid == example.uid)
    return found.label, found.given_by


def test_fixes_apply_and_new_labels_join_training(workspace, toy):
    (task,) = toy.tasks
    set_label(workspace, toy, task.train[0], task.train[0].label)
    assert corrected(workspace, toy) is toy
    assert changes(workspace, toy) == Changes()
    tokens = [set_label(workspace, toy, e, "New") for e in (task.train[0], task.test[0], task.unlabelled[3])]
    (fixed,) = corrected(workspace, toy).tasks
    count = changes(workspace, toy)
    assert count == Changes(train=1, test=1, added=1, digest=count.digest)
    assert [e.id for e in fixed.train if e.label == "New"] == [task.train[0].id, task.unlabelled[3].id]
    assert fixed.test[0].label == "New"
    assert fixed.unlabelled == task.unlabelled[:3] + task.unlabelled[4:]
    tokens.append(set_label(workspace, toy, task.train[0], "Newer"))
    assert changes(workspace, toy).digest != count.digest
    undo(workspace, toy, tokens.pop())
    assert changes(workspace, toy) == count
    for token in tokens:
        undo(workspace, toy, token)
    assert corrected(workspace, toy) is toy


def test_the_majority_wins_until_a_settlement_which_later_labels_only_dispute(workspace, toy):
    first = toy.examples[0]
    set_label(workspace, toy, first, "A", "ann")
    set_label(workspace, toy, first, "B", "bob")
    assert now(workspace, toy, first) == (first.label, "source")
    set_label(workspace, toy, first, "B", "cy")
    assert now(workspace, toy, first) == ("B", "annotator")
    assert list(judgements(workspace, toy).disputed) == [first.uid]
    settle(workspace, toy, first, "A", "ann")
    assert judgements(workspace, toy).disputed == {}
    assert judgements(workspace, toy).votes[first.uid] == {"ann": "A", "bob": "B", "cy": "B"}
    for name in ("ann", "bob"):
        set_label(workspace, toy, first, "C", name)
        assert now(workspace, toy, first) == ("A", "settlement")
    assert judgements(workspace, toy).disputed == {first.uid: {"settled by ann": "A", "ann": "C", "bob": "C"}}


def test_decisions_are_undone_from_the_log_one_by_one(workspace, toy):
    first, second = toy.examples[:2]
    settle(workspace, toy, first, "A")
    settle(workspace, toy, second, "B")
    assert last_decision(workspace, toy, "bob") is None
    for expected in ("1: B", "0: A"):
        step = last_decision(workspace, load_dataset("toy"))
        assert step.description == expected
        undo(workspace, toy, step.token)
    assert (last_decision(workspace, toy), changes(workspace, toy).total) == (None, 0)


def test_votes_in_a_file_are_disputed_and_settled_like_any_other(workspace):
    mentions = (Mention("a", ((0, 3),)), Mention("b", ((7, 10),)))
    tie = Relation("a>b", "a", "b", None, votes=(("ann", "in"), ("bob", "on")))
    document = Document("1", "tea in pot", mentions, (tie,), single_pair=True)
    dataset = save_dataset(derive(Dataset("voted", (), documents=(document,))), workspace)
    (example,) = dataset.examples
    assert judgements(workspace, dataset).disputed == {example.uid: {"ann": "in", "bob": "on"}}
    assert changes(workspace, dataset).total == 0
    assert [r.name for r in label_set(workspace, dataset, dataset.tasks[0])] == ["in", "on"]
    set_label(workspace, dataset, example, "in", "bob")
    assert (now(workspace, dataset, example), judgements(workspace, dataset).disputed) == (("in", "annotator"), {})


def test_documents_with_mentions_only_offer_no_relation(workspace):
    document = Document("1", "tea in pot", (Mention("a", ((0, 3),)), Mention("b", ((7, 10),))))
    dataset = save_dataset(derive(Dataset("bare", (), documents=(document,))), workspace)
    assert label_set(workspace, dataset, dataset.tasks[0]) == [RelationLabel("no_relation")]
    set_label(workspace, dataset, dataset.examples[0], "in")
    assert [e.label for e in corrected(workspace, dataset).examples] == ["in", None]


def test_an_action_for_no_dataset_of_this_workspace_is_not_confirmed(workspace, toy):
    actions = [{"token": id, "dataset": id, "annotator": "me", "kind": "skip", "key": "k"} for id in (toy.id, "gone")]
    assert commit(workspace, actions) == [toy.id]


def test_tags_and_notes_are_kept_apart_and_can_be_cleared(workspace, toy):
    first = toy.examples[0]
    set_tags(workspace, toy, first, ["idiom", " hard ", "", "idiom"])
    set_note(workspace, toy, first, "see 7 🙂")
    settle(workspace, toy, first, "Other")
    assert remarks(workspace, corrected(workspace, toy)) == {first.uid: Remark(("hard", "idiom"), "see 7 🙂")}
    set_tags(workspace, toy, first, [])
    set_note(workspace, toy, first, "")
    assert remarks(workspace, toy) == {}


def test_renaming_and_merging_reach_the_source_the_votes_and_the_definitions(workspace, toy):
    (task,) = toy.tasks
    define(workspace, toy, task, parse_relations("Cause: X causes Y\nPart\nOther", directed=True))
    set_label(workspace, toy, task.unlabelled[0], "Cause(e2,e1)")
    rename_labels(workspace, toy, ["Cause"], "Effect")
    assert corrected(workspace, toy).tasks[0].labels == ("Effect(e1,e2)", "Effect(e2,e1)", "Other", "Part(e1,e2)")
    assert now(workspace, toy, task.unlabelled[0]) == ("Effect(e2,e1)", "annotator")
    assert now(workspace, toy, task.train[0]) == ("Effect(e1,e2)", "source")
    assert label_set(workspace, toy, task)[0] == RelationLabel("Effect", "X causes Y", True)

    rename_labels(workspace, toy, ["Effect", "Part"], "other")
    assert corrected(workspace, toy).tasks[0].labels == ("Other",)
    assert label_set(workspace, toy, task) == [RelationLabel("Other")]
    for description in ("Effect, Part to Other", "Cause to Effect"):
        step = last_rename(workspace, toy)
        assert step.description == description
        undo(workspace, toy, step.token)
    assert corrected(workspace, toy).tasks[0].labels == task.labels


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(["Nope"], "X", "no label"), (["Part"], " ", "new name"), (["Other"], "Part", "direction")],
)
def test_a_rename_that_makes_no_sense_is_refused(workspace, toy, old, new, message):
    with pytest.raises(RelSimError, match=message):
        rename_labels(workspace, toy, old, new)


def test_label_lists_as_people_type_them():
    typed = "Cause: X causes Y: always \r\n\n per:title\nPart\tX is in Y\nCause-Effect:X brings about Y\n"
    relations = parse_relations(typed + "org:top:X leads Y\nper:age: in years\nother:none", True)
    assert relations == [
        RelationLabel("Cause", "X causes Y: always", True),
        RelationLabel("per:title", "", True),
        RelationLabel("Part", "X is in Y", True),
        RelationLabel("Cause-Effect", "X brings about Y", True),
        RelationLabel("org:top", "X leads Y", True),
        RelationLabel("per:age", "in years", True),
        RelationLabel("other", "none"),
    ]
    assert parse_relations(relations_text(relations), False) == relations
    odd = [RelationLabel("per:place of birth", "where"), RelationLabel("a: b")]
    assert parse_relations(relations_text(odd), False, [relation.name for relation in odd]) == odd
    for text, message in [("one", "at least two"), ("a\nA", "twice"), ("a\n: b", "no label")]:
        with pytest.raises(RelSimError, match=message):
            parse_relations(text, False)


def test_labels_in_use_stay_on_offer(workspace, toy):
    define(workspace, toy, toy.tasks[0], [RelationLabel("New", "mine"), RelationLabel("Part", "in", True)])
    renamed = replace(toy.tasks[0], name="another")
    assert [relation.name for relation in label_set(workspace, toy, renamed)] == ["New", "Part", "Cause", "Other"]


@pytest.mark.parametrize("name", ["sample", "sample-multiway"])
def test_every_semeval_label_has_a_definition(workspace, name):
    dataset = load_dataset(name)
    for task in dataset.tasks:
        relations = label_set(workspace, dataset, task)
        assert all(relation.definition for relation in relations)
        assert set(task.labels) <= {label for relation in relations for label in relation.labels}
