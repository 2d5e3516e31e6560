import pytest

from relsim_core.encoder.one_pass import read_sentences
from relsim_core.errors import RelSimError
from relsim_core.extraction.finders import Finders
from relsim_core.extraction.nouns import NounFinder
from relsim_core.extraction.terms import TermLists, read_terms

TERMS = TermLists.of(
    {
        "Drug": ["azithromycin", "Beta-blocker", "5-fluorouracil", "interferon (IFN)"],
        "Effect": ["seizures", "renal failure", "acute renal failure", "ALL", "Crohn's disease", "AIDS", "metastasis"],
    }
)


def quoted(finder, text):
    return [text[mention.start : mention.end] for mention in finder.find(text)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Azithromycin-induced seizure.", ["Azithromycin", "seizure"]),
        ("AZITHROMYCIN and beta blockers", ["AZITHROMYCIN", "beta blockers"]),
        ("acute renal\nfailure, or renal failures", ["acute renal\nfailure", "renal failures"]),
        ("renal, failure; preseizures", []),
        (
            "5‑fluorouracil/interferon (IFN) in Crohn’s disease",
            ["5‑fluorouracil", "interferon (IFN)", "Crohn’s disease"],
        ),
        ("first aid for AIDS and metastases", ["AIDS", "metastases"]),
        ("all had ALL", ["ALL"]),
    ],
)
def test_terms_match_in_any_case_and_number_and_inside_hyphenated_words(text, found):
    assert quoted(TERMS, text) == found


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"# drugs\r\n\r\n aspirin \r\ncaf\xe9ine\r\n"),
        ("a.txt", "aspirin\ncaféine".encode("utf-16")),
        ("a.tsv", "Term\tid\naspirin\t1\ncaféine\t2\n".encode()),
        ("a.csv", 'name,id\n"aspirin",1\n,\ncaféine,2\n'.encode("utf-8-sig")),
        ("a.CSV", "name;id\naspirin;1\ncaféine;2\n".encode()),
    ],
)
def test_a_term_list_as_people_save_it(name, content):
    assert read_terms(content, name) == ["aspirin", "caféine"]


def test_lists_take_the_data_s_names_for_types():
    assert TermLists.of({"drugs": ["a"]}).named_as(["Drug"]).types == ["Drug"]
    with pytest.raises(RelSimError, match=r"no mention type 'Effect'.*Condition, Drug"):
        TERMS.named_as(["Drug", "Condition"])
    with pytest.raises(RelSimError, match="no terms"):
        read_terms(b"\n\n", "empty.txt")


def test_nouns_or_whole_phrases():
    text = "The old factory worker poured the coffee in New York."
    assert quoted(NounFinder(False), text) == ["factory", "worker", "coffee", "New York"]
    assert quoted(NounFinder(True), text) == ["old factory worker", "coffee", "New York"]


def test_finders_combine(extractor):
    text = "In high doses aspirin can cause tinnitus and gastric ulcers."
    terms = TermLists.of({"Condition": ["tinnitus and", "ulcer"]})
    finders = Finders(extractor.finders.learned, terms, NounFinder(False))
    (sentence,) = finders.find([text], list(read_sentences([text], extractor.model)))
    assert [(sentence.quote(i), mention.type) for i, mention in enumerate(sentence.mentions)] == [
        ("doses", ""),
        ("aspirin", "Drug"),
        ("tinnitus and", "Condition"),
        ("gastric ulcers", "Condition"),
    ]
