import csv
import io
from dataclasses import replace

import pytest

from relsim_core.data.deriving import derive
from relsim_core.data.documents import Document, Mention, Relation, Schema
from relsim_core.errors import RelSimError
from relsim_core.extraction.doubtful import doubtful, with_unlabelled
from relsim_core.extraction.end_to_end import evaluate_end_to_end
from relsim_core.extraction.extractor import MAX_MENTIONS
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.models import (
    cached_extractor,
    extract,
    extractor_bytes,
    extractor_of,
    read_extractor,
    train,
    training_sentences,
)
from relsim_core.extraction.records import FoundMention, FoundRelation, Sentence
from relsim_core.extraction.terms import TermLists
from relsim_core.extraction.training import fit_extractor
from relsim_core.models.config import Config
from relsim_core.workspace.loading import load_dataset
from tests.extraction.tiny import sample_texts


def statements(sentence):
    return {(sentence.quote(r.modifier), r.label, sentence.quote(r.head)) for r in sentence.relations}


def test_it_finds_what_it_was_taught_and_measures_on_what_it_was_not(extractor, model_file):
    (found,) = extract(model_file, "In high doses aspirin can cause tinnitus and gastric ulcers.")[0].sentences
    assert statements(found) == {("aspirin", "causes", "tinnitus"), ("aspirin", "causes", "gastric ulcers")}
    # A random model cannot recognise the many drugs and conditions that stand in one document alone.
    assert 0 < extractor.held_out.at(0.3).recall < 50


def test_end_to_end_is_scored_on_the_test_part_and_never_trained_on_it(tiny, sample):
    copied = tuple(d._replace(id=f"copy-{d.id}", part="train") for d in sample.documents if d.part == "test")
    leaky = derive(replace(sample, documents=sample.documents + copied))
    assert training_sentences(leaky, with_dev=True) == training_sentences(sample, with_dev=True)
    report = evaluate_end_to_end(leaky, Config("kernel", tiny)).to_dict()
    related = [x for x in sample.tasks[0].test if x.label != "no_relation"]
    assert (report["method"], report["relations"]) == ("test", len(related))
    assert 0 < report["score"] <= report["score_untyped"] < 60


def test_only_sentences_that_someone_has_read_are_learned_from():
    text = "Aspirin treats pain. It rained. Lithium causes tremor."
    mentions = (Mention("a", ((0, 7),), "Drug"), Mention("b", ((15, 19),), "Sign"), Mention("c", ((32, 39),), "Drug"))
    relations = (Relation("a>b", "a", "b", "treats"), Relation("c>b", "c", "b", "treats"))
    document = Document("1", text, mentions, relations, exhaustive=True)
    marked = MarkedSentences.of([document, Document("2", "Nobody marked this.")], Schema())
    assert ([len(s.mentions) for s in marked.sentences], marked.across) == ([2, 0, 1], 1)
    half_done = document._replace(exhaustive=False, raw=True, finished=((0, 20),), relations=relations[:1])
    assert [s.text for s in MarkedSentences.of([half_done], Schema()).sentences] == ["Aspirin treats pain."]


def test_a_first_few_marks_are_enough_to_start(tiny):
    first = Sentence("Aspirin relieves pain.", (FoundMention(0, 7, "Drug"), FoundMention(17, 21, "Sign")))
    (found,) = fit_extractor(MarkedSentences((first,)), tiny).annotate([first.text])
    assert ([m[:3] for m in found.mentions], found.relations) == ([m[:3] for m in first.mentions], ())
    related = first._replace(relations=(FoundRelation(0, 1, "treats"), FoundRelation(1, 0, "no_relation")))
    (found,) = fit_extractor(MarkedSentences((related,)), tiny, measure=True).annotate([first.text])
    assert statements(found) == {("Aspirin", "treats", "pain")}
    with pytest.raises(RelSimError, match="has none"):
        fit_extractor(MarkedSentences((Sentence("Nothing is marked."),)), tiny)


def test_a_full_stop_is_part_of_a_mention_only_inside_a_token_of_tokenised_text(tiny):
    texts = ["Rash , then tremor.", "Gout , then tremor ."]
    mentions = [(FoundMention(0, 4, "Sign"), FoundMention(12, end, "Sign")) for end in (19, 18)]
    extractor = fit_extractor(MarkedSentences(tuple(map(Sentence, texts, mentions))), tiny)
    found = extractor.annotate([*texts, "Rash, then tremor."])
    assert [[s.quote(0), s.quote(1)] for s in found] == [["Rash", "tremor."], ["Gout", "tremor"], ["Rash", "tremor"]]


def test_crowded_and_long_sentences(trained):
    extractor = extractor_of(trained, TermLists.of({"drugs": ["aspirin"], "conditions": ["gout"]}), ["terms"])
    crowded, too_crowded = ("aspirin causes gout, " * (count // 2) for count in (100, MAX_MENTIONS + 2))
    handled, *skipped, blank = extractor.annotate([crowded, too_crowded, "and " * 601, " "])
    assert len(handled.mentions) == 100 and handled.relations and not handled.skipped and not blank.skipped
    assert [s.skipped for s in skipped] == [
        "it has 152 mentions, and the limit is 150",
        "it has 601 words and marks, and the limit is 600",
    ]


def test_one_pair_a_sentence_does_not_relate_every_two_nouns(tiny):
    training = training_sentences(load_dataset("sample-multiway"), with_dev=True)
    extractor = cached_extractor(training, tiny)
    assert extractor.finders.names == ("nouns",) and "Label next" in extractor.advice()
    found = extractor.annotate([sentence for text in sample_texts("train") for sentence in text.split(". ")])
    pairs = sum(len(extractor.candidates.of(sentence)) for sentence in found)
    assert pairs > 300
    assert sum(len(sentence.above(0.5).relations) for sentence in found) < pairs / 10
    assert all(r.label in training.labels and r.modifier < r.head for s in found for r in s.relations)
    # A stopped run resumes only with the very same extractor.
    assert extractor_bytes(cached_extractor(training, tiny)) == extractor_bytes(extractor)


def test_positives_alone_and_term_lists(tiny, sample, tmp_path):
    task = sample.tasks[0]
    with (tmp_path / "effects.csv").open("w", newline="") as file:
        rows = [(x.text, x.modifier, x.head, "causes") for x in task.train if x.label == "causes"]
        csv.writer(file).writerows([("sentence", "modifier", "head", "label"), *rows])
    model = train(load_dataset(tmp_path / "effects.csv", skip_bad=True), Config("kernel", tiny))
    drugs, effects = {x.modifier for x in task.train if x.types[0] == "Drug"}, {row[2] for row in rows}
    extractor = extractor_of(model, TermLists.of({"drug": drugs, "effect": effects | {"asthma", "hypertension"}}))
    extractor = read_extractor(io.BytesIO(extractor_bytes(extractor)))
    assert (extractor.finders.names, extractor.candidates.types) == (("learned", "terms"), {("drug", "effect")})
    (found,) = extractor.annotate(["A woman with hypertension developed a dry cough soon after starting lisinopril."])
    assert statements(found.above(0.5)) == {("lisinopril", "causes", "dry cough")}


@pytest.mark.parametrize(
    ("name", "label", "suggestion"),
    [("sample", "Cause-Effect", "true"), ("sample-multiway", "Cause-Effect(e1,e2)", "Cause-Effect(e1,e2)")],
)
def test_doubtful_relations_join_a_copy_of_the_data_unlabelled(name, label, suggestion):
    mentions = (FoundMention(0, 5), FoundMention(13, 19), FoundMention(24, 28))
    relations = (FoundRelation(0, 1, label, 0.4), FoundRelation(0, 2, label, 0.95))
    found = Sentence("Frost caused cracks and rust.", mentions, relations, "report")
    dataset = load_dataset(name)
    copy = with_unlabelled(dataset, doubtful([found, found], 0.35), "copy")
    assert [len(task.train) for task in copy.tasks] == [len(task.train) for task in dataset.tasks]
    (new,) = [x for x in copy.examples if x.text == found.text]
    assert (new.modifier, new.head, new.label, dict(new.notes)["suggestion"]) == ("Frost", "cracks", None, suggestion)
    assert len(with_unlabelled(copy, doubtful([found], 0.35), "again").examples) == len(copy.examples)
