import threading
import time
from itertools import islice

import pytest

from relsim_core.annotation.marking import assistant as assistants
from relsim_core.annotation.marking import curve, queues
from relsim_core.annotation.marking.assistant import Assistant
from relsim_core.annotation.marking.choosing import most_useful
from relsim_core.annotation.marking.dealing import Screen, deal, wake
from relsim_core.annotation.marking.queues import Seat, queued
from relsim_core.errors import RelSimError
from relsim_core.extraction.records import FoundMention, FoundRelation, Sentence
from relsim_core.workspace.loading import load_dataset
from tests.marking.desks import finish, mark, new_project

TEXT = "\n\n".join(f"Ann joined Acme in week {week}." for week in range(400))
GOLD = {"a": ("Ann", "Person"), "c": ("Acme", "Company")}
ANN = Seat("Ann")


class Rote:
    """An extractor that knows Ann and Acme, and doubts later weeks more."""

    threshold = 0.5

    def annotate(self, texts, progress=None):
        mentions = (FoundMention(0, 3, "Person", 0.9), FoundMention(11, 15, "Company", 0.9))
        return self.relate([Sentence(text, mentions, doubt=int(text.split()[-1][:-1])) for text in texts])

    def relate(self, sentences):
        return [s._replace(relations=(FoundRelation(0, len(s.mentions) - 1, "works-for", 0.8),)) for s in sentences]


@pytest.fixture
def lessons(monkeypatch):
    """The texts of each fit, which gives a `Rote`."""
    taught = []

    def fitted(documents, *_):
        taught.append({document.text for document in documents})
        return Rote()

    for module in (assistants, curve):
        monkeypatch.setattr(module, "fitted", fitted)
    return taught


def work_through(project, assistant, count):
    for _ in range(count):
        finish(project, deal(project, assistant, ANN).ahead[0]["position"], "Ann", GOLD, [("a", "works-for", "c")])


def catch_up(assistant):
    wake(assistant, ANN, deal(assistant.project, assistant, ANN))
    while assistant.is_busy:
        time.sleep(0.01)


def suggested(card):
    return [mark.get("type") or mark["label"] for mark in card["mentions"] + card["links"] if mark.get("suggested")]


def test_the_model_chooses_nine_sentences_in_ten_and_never_sees_the_tenth(lessons):
    project = new_project(TEXT)
    assistant = Assistant(project, "any")
    work_through(project, assistant, 30)
    catch_up(assistant)
    aside = {project.places[position].text for position in project.kept_aside}
    assert (project.counts().kept_aside, len(lessons[-1]), lessons[-1] & aside) == (3, 27, set())
    cards = deal(project, assistant, ANN).ahead
    (drawn,) = (card for card in cards if card["text"] in aside)
    assert (cards.index(drawn), suggested(drawn)) == (9, [])
    cards.remove(drawn)
    assert [card["position"] for card in cards] == assistant.ranking[: len(cards)]
    assert all(suggested(card) == ["Person", "Company", "works-for"] for card in cards)
    assert sum(len(document.mentions) for document in load_dataset("news").documents) == 2 * 30

    measured = curve.learning_curve(project, "any")
    assert (measured.scored_on, list(measured.points), measured.points[27].strict.f1) == (3, [13, 27], 100)
    assert not any(lesson & aside for lesson in lessons)


def test_the_choice_goes_to_doubt_that_no_finished_or_chosen_sentence_covers():
    doubts = {
        "cats chase mice": 9,
        "dogs fetch sticks": 3,
        "Dogs fetch sticks!": 2.9,
        "owls hoot": 4,
        "fish swim": 0,
        "?": 1,
    }
    pool = [Sentence(text, doubt=doubt) for text, doubt in doubts.items()]
    chosen = [pool[number].text.lower().strip("!") for number in most_useful(pool, ["cats chase mice"], 3)]
    assert chosen == ["dogs fetch sticks", "owls hoot", "?"]
    assert most_useful(pool[-1:], [], 3) == [0]


def test_the_model_reads_a_bounded_pool(lessons, monkeypatch):
    monkeypatch.setattr(assistants, "POOL", 40)
    project = new_project(TEXT)
    assistant = Assistant(project, "any")
    work_through(project, assistant, 5)
    catch_up(assistant)
    assert len(assistant.found) == 40 + 5


def test_the_model_links_the_mentions_on_screen_as_the_schema_allows(lessons):
    project = new_project(TEXT)
    assistant = Assistant(project, "any")
    work_through(project, assistant, 5)
    catch_up(assistant)
    card = deal(project, assistant, ANN).ahead[0]

    def links_with(type):
        shown = [*card["mentions"], {"id": "week", "fragments": [[19, 23]], "type": type}]
        return [
            x["head"] for x in deal(project, assistant, ANN, Screen("", card["position"], None, shown)).current["links"]
        ]

    assert (links_with("Company"), links_with("Person")) == (["week"], [])
    assert suggested(deal(project, assistant, ANN._replace(suggest=False)).ahead[0]) == []
    assert suggested(deal(project, assistant, Seat("Bob", queues.SECOND_OPINION)).ahead[0]) == []


def test_dealing_goes_on_while_the_model_learns_and_after_it_fails(monkeypatch):
    may_end = threading.Event()

    def fitted(*_):
        may_end.wait(60)
        raise RelSimError("No such model.")

    monkeypatch.setattr(assistants, "fitted", fitted)
    project = new_project(TEXT)
    project.set_terms({"Company": ["acmes"]})
    assistant = Assistant(project, "any")
    work_through(project, assistant, 5)
    wake(assistant, ANN, deal(project, assistant, ANN))
    work_through(project, assistant, 2)
    assert assistant.is_busy
    may_end.set()
    catch_up(assistant)
    assert "No such model." in assistant.status()
    assert suggested(deal(project, assistant, ANN).ahead[0]) == ["Company"]


def test_each_queue_has_its_sentences():
    project = new_project(TEXT)
    finish(project, 0, "Ann", GOLD)
    finish(project, 1, "Bob", GOLD)
    finish(project, 1, "Cy")
    mark(project, 2, "Ann", state="skipped")
    mark(project, 3, "Ann", GOLD)
    mark(project, 4, "Bob", GOLD)

    def first(queue, after=None, search=""):
        return list(islice(queued(project, Seat("Ann", queue, search), after), 3))

    assert (first(queues.IN_ORDER), first(queues.IN_ORDER, 398)) == ([3, 5, 6], [399, 3, 5])
    assert (first(queues.SECOND_OPINION), first(queues.LEFT), first(queues.MINE)) == ([1], [2, 3], [0])
    assert (first(queues.DISPUTED), first(queues.ANYONES)) == ([1], [0, 1])
    assert (first(queues.USEFUL, search="WEEK 77"), first(queues.IN_ORDER, search="text-8")) == ([77], [7])
    assert first(queues.EVERYTHING) == [0, 1, 2]
    unranked = list(queued(project, ANN))
    assert list(queued(project, Seat("Ann", queues.AT_RANDOM), ranking=unranked[::-1])) == unranked
    assert sorted(queued(project, ANN)) == [3, *range(5, 400)]


def test_skipping_what_is_kept_aside_brings_no_more_of_it():
    project = new_project(TEXT)
    for _ in range(30):
        mark(project, next(queued(project, ANN)), state="skipped")
    assert len(project.kept_aside & project.sheets.keys()) == 3


def test_two_annotators_at_once_get_different_sentences():
    project = new_project(TEXT)
    assistant = Assistant(project, "any")
    ann, bob = (deal(project, assistant, Seat(name), Screen(f"{name}'s tab")).ahead for name in ("Ann", "Bob"))
    assert not {card["position"] for card in ann[:3]} & {card["position"] for card in bob}
