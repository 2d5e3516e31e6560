import pytest
from hypothesis import given
from hypothesis import strategies as st

from relsim_core.annotation.decisions import settle
from relsim_core.annotation.marking.actions import events_for
from relsim_core.annotation.marking.agreement import agreements, work_by_annotator
from relsim_core.annotation.marking.cards import marking_card, settling_card
from relsim_core.annotation.marking.project import Project, open_project
from relsim_core.annotation.marking.projects import add_documents, rename_type
from relsim_core.annotation.marking.texts import pasted_documents, raw_document
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive
from relsim_core.data.documents import Document, Mention, Relation
from relsim_core.data.writing import export
from relsim_core.errors import RelSimError
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.workspace import library
from relsim_core.workspace.corrections import corrected
from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.excerpts import finished_only
from relsim_core.workspace.layers import MarkChange
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.marks import marks_event, with_marks
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.updating import apply_update, plan_update
from tests.marking.desks import SCHEMA, action, finish, mark, new_project

TEXT = "Ann and Bob joined Acme. Cy left Bolt for Acme. Nobody came."
FIRST = {"a": ("Ann", "Person"), "b": ("Bob", "Person"), "c": ("Acme", "Company")}
SECOND = {"d": ("Cy", "Person"), "e": ("Bolt", "Company")}
JOB = ("a", "works-for", "c")


def labels(name="news"):
    return {(e.modifier, e.head): e.label for e in load_dataset(name).examples if e.label}


def links(card):
    return {(link["modifier"], link["label"], link["head"]) for link in card["links"]}


def test_only_a_finished_sentence_gives_negatives_or_teaches_the_mention_finder():
    project = new_project(TEXT)
    mark(project, 0, "Ann", FIRST, [JOB, ("a", "knows", "b")])
    mark(project, 1, "Ann", SECOND)
    assert labels() == {("Ann", "Acme"): "works-for", ("Ann", "Bob"): "knows"}
    assert MarkedSentences.of_dataset(load_dataset("news")).sentences == ()
    finish(project, 0)
    finish(project, 2)
    negatives = {pair for pair, label in labels().items() if label == "no_relation"}
    assert negatives == {("Acme", "Ann"), ("Bob", "Acme"), ("Acme", "Bob")}
    taught = MarkedSentences.of_dataset(load_dataset("news")).sentences
    assert [(s.text, len(s.mentions)) for s in taught] == [("Ann and Bob joined Acme.", 3), ("Nobody came.", 0)]
    mark(project, 0, state="open")
    assert "no_relation" not in labels().values()


def test_steps_from_two_tabs_add_up_and_a_repeated_one_counts_once():
    project = new_project(TEXT)
    step = action(project, 0, "Ann", FIRST, [JOB])
    project.append(*events_for(project, step))
    (example,) = (e for e in load_dataset("news").examples if e.label)
    mark(project, 0, "Ann", {"c": ("joined Acme", "Company")})
    mark(project, 0, removed=["b"])
    project.append(*events_for(project, step))
    assert [(e.uid, e.head) for e in load_dataset("news").examples if e.label] == [(example.uid, "joined Acme")]
    mark(project, 0, removed=["c"])
    mark(project, 0, "Ann", {"c": ("Acme", "Company")})
    assert labels() == {}


def test_a_dispute_gives_no_negatives_until_it_is_settled():
    project = new_project(TEXT)
    finish(project, 0, "Ann", FIRST, [JOB, ("a", "knows", "b")])
    same = {"x": FIRST["a"], "y": FIRST["b"], "z": FIRST["c"]}
    finish(project, 0, "Bob", same, [("x", "works-for", "z"), ("y", "knows", "x")])
    assert project.counts()[:2] == (1, 0)
    mark(project, 0, "Bob", links=[("y", "works-for", "z")])
    assert project.counts()[:2] == (0, 1)
    assert labels() == {("Ann", "Acme"): "works-for", ("Ann", "Bob"): "knows"}
    card = settling_card(project, 0)
    assert [(m["id"], m["note"]) for m in card["mentions"] + card["links"] if m.get("suggested")] == [("b>c", "Bob")]

    before = agreements(project)["Ann", "Bob"]
    assert (before.mentions.f1, before.relations.f1) == (100, 2 * 2 * 100 / (2 + 3))
    # Of three pairs two agree, and chance would give one ninth for knows and two ninths for works-for.
    assert before.kappa == pytest.approx((2 / 3 - 3 / 9) / (1 - 3 / 9))
    finish(project, 0, "Cy", FIRST, [("b", "works-for", "c")], settles=True)
    assert project.counts()[:2] == (1, 0)
    assert {pair for pair, label in labels().items() if label != "no_relation"} == {("Bob", "Acme")}
    assert agreements(project)["Ann", "Bob"] == before
    assert [(w.annotator, w.finished, w.settled, w.relations) for w in work_by_annotator(project)] == [
        ("Ann", 1, 0, 2),
        ("Bob", 1, 0, 3),
        ("Cy", 0, 1, 0),
    ]
    mark(project, 0, "Ann", removed=["b"])
    assert project.counts()[:2] == (1, 1)
    assert labels()["Bob", "Acme"] == "works-for"
    finish(project, 0, "Cy", settles=True)
    assert labels() == {}
    mark(project, 0, "Cy", settles=True, state="open")
    assert labels()["Bob", "Acme"] == "works-for"
    mark(project, 0, "Cy", settles=True, state="open")
    assert project.counts()[:2] == (0, 1)


def test_the_later_of_a_pairs_label_and_its_link_stands():
    project = new_project(TEXT)
    finish(project, 0, "Ann", FIRST, [JOB])
    dataset = load_dataset("news")
    by_words = {(e.modifier, e.head): e for e in dataset.examples}
    settle(project.workspace, dataset, by_words["Ann", "Acme"], "no_relation", "Ann")
    settle(project.workspace, dataset, by_words["Bob", "Acme"], "owns", "Ann")
    project.refresh()
    assert links(marking_card(project, 0, "Ann")) == {("b", "owns", "c")}
    mark(project, 0, links=[("a", "owns", "c")], removed=["b>c"])
    assert links(marking_card(project, 0, "Ann")) == {("a", "owns", "c")}
    assert (labels()["Ann", "Acme"], labels()["Bob", "Acme"]) == ("owns", "no_relation")


def test_a_renamed_relation_agrees_with_its_new_name():
    project = new_project(TEXT)
    finish(project, 0, "Ann", FIRST, [JOB, ("a", "knows", "b")])
    project.append(Event("rename", value={"labels": {"works-for": "employee", "knows": "met"}, "in_source": False}))
    finish(project, 0, "Bob", FIRST, [("a", "employee", "c"), ("b", "met", "a")])
    assert project.counts()[:2] == (1, 0)
    assert project.schema.relations[0] == SCHEMA.relations[0]._replace(name="employee")
    assert (labels()["Ann", "Acme"], labels()["Ann", "Bob"], labels()["Acme", "Bob"]) == (
        "employee",
        "met",
        "no_relation",
    )


def test_marks_follow_an_edited_text_and_a_stale_desk_is_refused():
    workspace, text = Workspace.default(), "Ann and Bob joined Acme."
    document = Document("d", text, (Mention("T1", ((0, 3),), "Person"),), source_id="d")
    library.save_dataset(derive(Dataset("news", (), documents=(document,))), workspace)
    project = open_project(workspace, "news")
    stale = action(project, 0, removed=["T1"])
    finish(project, 0, "Ann", {"c": FIRST["c"]}, [("T1", "works-for", "c")])
    edited = document._replace(text="It rained. " + text.replace("Bob", "Robert"))
    edited = edited._replace(mentions=(Mention("T1", ((11, 14),), "Person"),))
    incoming = derive(Dataset("news", (), documents=(edited,)))
    apply_update(workspace, plan_update(workspace, library.find(workspace, name="news"), incoming))
    examples = corrected(workspace, load_dataset("news")).examples
    assert {(e.modifier, e.head): e.label for e in examples} == {
        ("Ann", "Acme"): "works-for",
        ("Acme", "Ann"): "no_relation",
    }
    with pytest.raises(RelSimError, match="updated"):
        events_for(open_project(workspace, "news"), stale)


def test_an_imported_document_keeps_what_the_desk_leaves_alone():
    text = "Left and right arms hurt. They were numb. Ann came."
    arm = Mention("T1", ((0, 4), (15, 19)), "Part", (("Negated", "no"),), "D001")
    mentions = (arm, Mention("T2", ((36, 40),), "Sign"), Mention("T3", ((42, 45),), "Person"))
    document = Document("d", text, mentions, (Relation("T1>T2", "T1", "T2", "has", name="R1"),), exhaustive=True)
    workspace = Workspace.default()
    library.save_dataset(derive(Dataset("notes", (), documents=(document,))), workspace)
    project = open_project(workspace, "notes")
    assert [place.text for place in project.places] == ["Left and right arms hurt. They were numb.", "Ann came."]
    assert project.schema.mention_types == ("Part", "Person", "Sign")
    mark(project, 0, "Ann", {"T2": ("numb", "Symptom")})
    (changed,) = corrected(workspace, load_dataset("notes")).documents
    assert changed == document._replace(mentions=(arm, mentions[1]._replace(type="Symptom"), mentions[2]))


def test_brat_gets_the_finished_sentences_and_reads_them_back(tmp_path):
    project = new_project("🙂 Zoe\u0308 joined Café Acme.\r\nCy left Bolt.\r\nAnn runs Bolt.\n\nBob joined Acme.")
    finish(project, 0, "Ann", {"a": ("Zoe\u0308", "Person"), "c": ("Café Acme", "Company")}, [JOB])
    mark(project, 1, "Ann", SECOND)
    finish(project, 2, "Ann", {"f": ("Ann", "Person"), "g": ("Bolt", "Company")}, [("f", "owns", "g")])
    finish(project, 3, "Ann", {"a": ("Bob", "Person"), "c": FIRST["c"]})
    (tmp_path / "out.zip").write_bytes(export(finished_only(load_dataset("news")), "brat").content)
    assert labels(tmp_path / "out.zip") == labels()
    assert len(labels()) == 6


def test_added_documents_leave_the_marks_where_they_are():
    project = new_project(TEXT)
    finish(project, 0, "Ann", FIRST, [JOB])
    before = labels()
    assert add_documents(project.workspace, project.dataset, pasted_documents(f"Cy came.\n\n{TEXT}")) == 1
    assert len(open_project(project.workspace, "news").places) == 4
    assert labels() == before


def test_a_type_or_relation_in_use_stays_on_offer():
    project = new_project(TEXT)
    finish(project, 0, "Ann", FIRST, [JOB])
    project.set_schema(SCHEMA._replace(mention_types=("Place",), relations=()))
    assert project.schema.mention_types == ("Place", "Company", "Person")
    assert [relation.name for relation in project.schema.relations] == ["works-for"]


_IDS = st.sampled_from("abc")
_MENTIONS = st.builds(Mention, _IDS, st.sampled_from([((0, 3),), ((8, 11),), ((0, 11),)]), st.sampled_from("XY"))
_LINKS = st.builds(
    lambda ends, label: Relation(">".join(ends[:2]), *ends[:2], label),
    st.permutations("abc"),
    st.sampled_from(["knows", "owns"]),
)
_CHANGES = st.builds(
    MarkChange,
    st.just((0, 24)),
    st.lists(_MENTIONS, max_size=3),
    st.lists(_LINKS, max_size=2),
    st.lists(_IDS, max_size=1),
    st.sampled_from(["", "finished", "finished", "open", "skipped"]),
    st.sampled_from([False, False, False, True]),
)


@given(st.lists(st.tuples(_CHANGES, st.sampled_from(["Ann", "Bob", "Cy"])), max_size=8))
def test_any_log_gives_sound_documents_whether_it_is_replayed_at_once_or_by_steps(tmp_path_factory, steps):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    dataset = Dataset("news", (), id="sample", documents=(raw_document("d", TEXT),), schema=SCHEMA)
    project = Project(workspace, dataset)
    for change, annotator in steps:
        project.append(marks_event("d", change, annotator))
    assert Project(workspace, dataset).standings == project.standings
    events = Log(workspace, "sample").events()
    once = with_marks(dataset, events)
    (document,) = once.documents
    ids = [mention.id for mention in document.mentions]
    assert len(set(ids)) == len(ids) == len({(m.fragments, m.type) for m in document.mentions})
    assert all({relation.modifier, relation.head} <= set(ids) for relation in document.relations)
    assert bool(document.finished) == project.is_finished(0)
    assert with_marks(once, events).documents == once.documents


def types_of(dataset):
    return {document.text[slice(*m.span)]: m.type for document in dataset.documents for m in document.mentions}


def test_a_renamed_type_changes_in_marks_joins_and_terms_and_disputes_nothing():
    project = new_project(TEXT)
    project.set_terms({"Company": ["Acme"], "Person": ["Cy"]})
    finish(project, 0, "Ann", FIRST, [JOB])
    finish(project, 0, "Bob", FIRST, [JOB], settles=True)
    rename_type(project, "Company", " Firm ")
    rename_type(project, "Firm", "Employer")
    mark(project, 1, "Ann", SECOND)  # from a tab that still has the first name
    assert types_of(load_dataset("news")) == {
        **dict.fromkeys(["Ann", "Bob", "Cy"], "Person"),
        **dict.fromkeys(["Acme", "Bolt"], "Employer"),
    }
    assert (project.schema.mention_types, project.counts().disputed) == (("Person", "Employer"), 0)
    assert project.schema.relations[0].joins == (("Person", "Employer"),)

    rename_type(project, "Employer", "person")
    assert (project.schema.mention_types, project.terms) == (("Person",), {"Person": ["Cy", "Acme"]})
    project.set_schema(SCHEMA)
    mark(project, 1, "Ann", SECOND)  # the first name is free for a new type
    assert [types_of(load_dataset("news"))[name] for name in ("Acme", "Bolt")] == ["Person", "Company"]
    with pytest.raises(RelSimError, match="without arrows"):
        rename_type(project, "Person", "Man|Woman")


def test_a_renamed_type_changes_in_documents_that_nobody_touched():
    workspace, source = Workspace.default(), load_dataset("sample-documents")
    project = open_project(workspace, "sample-documents")
    old = project.schema.mention_types[0]
    rename_type(project, old, "Thing")
    expected = {text: "Thing" if type == old else type for text, type in types_of(source).items()}
    assert types_of(corrected(workspace, source)) == expected != types_of(source)
    assert old not in project.schema.mention_types
    assert {mention["type"] for mention in marking_card(project, 0, "Ann")["mentions"]} <= set(expected.values())
