import pytest

from relsim_core.data.dataset import Pair
from relsim_core.mining.evidence import CHANNELS

COFFEE_GUY = Pair(modifier="coffee", head="guy")
MOD_HYP, MOD_COH, HEAD_HYP, _, REL = CHANNELS


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("the guy who makes coffee", "V:make"),
        ("coffee is made by the guy", "RV:be made by"),
        ("The guy who makes coffee is late.", "V:make"),
        ("The assistant is basically the guy who makes coffee and goes to the post office.", "V:make"),
        ("I met the guy, who makes coffee.", "V:make"),
        ("Guys brew strong coffees.", "V:brew"),
        ("The guy made coffee.", "V:make"),
        ("The guys have always been making hot, black coffee.", "V:make"),
        ("The guy will sell the shop's coffee.", "V:sell"),
        ("The guy found some coffee.", "V:find"),
        ("Most of the guys drink coffee.", "V:drink"),
        ("I saw a guy drinking coffee.", "V:drink"),
        ("The guy picked up the coffee.", "V:pick up"),
        ("The guy ran out of coffee.", "V:run out of"),
        ("The guy has to buy coffee.", "V:buy"),
        ("The guy wants to buy coffee.", "V:want to buy"),
        ("The guy is fond of coffee.", "V:be fond of"),
        ("The guy who makes “coffee” left.", "V:make"),
        ("The coffee that has been slowly brewed by the old guys is cold.", "RV:be brewed by"),
        ("We drank coffee made by the guy.", "RV:be made by"),
        ("Coffee comes from that guy.", "RV:come from"),
        ("The guy with the coffee left.", "P:with"),
        ("Coffee from the guy is good.", "RP:from"),
        ("The guy next to the coffee left.", "P:next to"),
        ("We saw guys and coffee.", "C:and"),
        ("Bring the coffee or the guy.", "RC:or"),
        ("The guy who has always made very good hot black strong coffee left.", "V:make"),
    ],
)
def test_paraphrase(corpus, text, term):
    assert corpus(text).evidence([COFFEE_GUY]).vector(REL, COFFEE_GUY) == {term: 1}


@pytest.mark.parametrize(
    "text",
    [
        "the guy who makes coffee tables",
        "The guy who makes coffee tables is late.",
        "The guy who makes coffee-tables is late.",
        "The guy likes the coffee's smell.",
        "The guy who makes coffee ...",
        "The coffee guy is late.",
        "The guy makes a cup of coffee.",
        "The guy does not make coffee.",
        "The guy makes no coffee.",
        "The sister of the guy makes coffee.",
        "The guy says coffee is good.",
        "I saw the sister of the guy drinking coffee.",
        "We asked the guy regarding coffee.",
        "They ran from the guy to the coffee.",
        "I drank the coffee and the guy left.",
        "We met the guy. Who makes coffee?",
        "We met the guy\nmakes coffee",
        "The guy who has always made very good hot black strong fresh coffee left.",
    ],
)
def test_no_paraphrase(corpus, text):
    assert corpus(text).evidence([COFFEE_GUY]).vector(REL, COFFEE_GUY) == {}


def found(source, noun="coffee"):
    evidence = source.evidence([Pair(noun, "guy")])
    return set(evidence.hypernyms[noun]), set(evidence.cohyponyms[noun])


@pytest.mark.parametrize(
    ("text", "hypernyms", "cohyponyms"),
    [
        ("drinks such as coffee and tea", {"drink"}, {"tea"}),
        ("We sell hot beverages, such as coffees and green teas, all day.", {"beverage"}, {"tea"}),
        ("Crops (such as coffee and cocoa) need rain.", {"crop"}, {"cocoa"}),
        ("They grow a variety of crops such as coffee and bananas.", {"crop"}, {"banana"}),
        ("Avoid stimulants such as coffee and other drinks.", {"stimulant"}, set()),
        ("Avoid sources of caffeine such as coffee and tea.", set(), {"tea"}),
        ("We sell furniture such as coffee tables and chairs.", set(), set()),
        ("We grow shrubs such as coffee and tea plants.", set(), set()),
    ],
)
@pytest.mark.parametrize("more_patterns", [False, True])
def test_such_as(corpus, text, hypernyms, cohyponyms, more_patterns):
    assert found(corpus(text, more_patterns=more_patterns)) == (hypernyms, cohyponyms)


@pytest.mark.parametrize(
    ("text", "hypernyms", "cohyponyms"),
    [
        ("We like drinks such as tea, black coffee, and milk.", {"drink"}, {"tea", "milk"}),
        ("We like such drinks as coffee or tea.", {"drink"}, {"tea"}),
        ("They export many crops, including sugar and coffee.", {"crop"}, {"sugar"}),
        ("He avoids stimulants, especially coffee.", {"stimulant"}, set()),
        ("They sell coffee, tea and other drinks.", {"drink"}, {"tea"}),
        ("Coffee is a kind of drink.", {"drink"}, set()),
        ("In drinks such as coffee, caffeine abounds.", {"drink"}, set()),
        ("The price of coffee and other costs rose.", set(), set()),
    ],
)
def test_further_patterns_are_an_option(corpus, text, hypernyms, cohyponyms):
    assert found(corpus(text)) == (set(), set())
    assert found(corpus(text, more_patterns=True)) == (hypernyms, cohyponyms)


@pytest.mark.parametrize(
    ("noun", "form"), [("mouse", "mice"), ("leaf", "leaves"), ("t-shirt", "T-shirts"), ("café", "cafés")]
)
def test_inflected_forms(corpus, noun, form):
    assert found(corpus(f"We saw things such as {form} and stones."), noun) == ({"thing"}, {"stone"})


def test_a_name_is_not_the_common_noun(corpus):
    assert found(corpus("He joined bands such as Coffee and Tea.")) == (set(), set())


def test_a_noun_with_no_letters_has_empty_vectors(corpus):
    assert found(corpus("We like drinks such as coffee and tea."), "咖啡") == (set(), set())


def test_citations_mark_the_nouns_and_the_term(corpus):
    text = "Ask Dr. Brown. “Café” coffee is made by the guy, e.g. Mr. J. Smith!"
    source = corpus(f"{text} People such as guys and girls come.")
    (passive,) = source.sentences(REL, COFFEE_GUY, "RV:be made by")
    assert passive.text == "“Café” coffee is made by the guy, e.g. Mr. J. Smith!"
    assert passive.file == source.paths[0]
    assert [(role, passive.text[slice(*span)]) for role, span in passive.nouns] == [
        ("modifier", "coffee"),
        ("head", "guy"),
    ]
    assert passive.text[slice(*passive.term)] == "is made by"
    (listed,) = source.sentences(HEAD_HYP, COFFEE_GUY, "people")
    assert [(role, listed.text[slice(*span)]) for role, span in listed.nouns] == [("head", "guys")]
    assert source.sentences(REL, COFFEE_GUY, "V:be made by") == []
    assert source.sentences(MOD_HYP, COFFEE_GUY, "people") == []


def test_wrapped_lines_are_one_sentence(corpus):
    text = (
        "It was late in the morning, and we all waited for the guy who\r\n"
        "makes coffee. Next door, as we heard, lives a guy who sells coffee\r\n"
        "tables.\r\n"
    )
    assert corpus(text).evidence([COFFEE_GUY]).vector(REL, COFFEE_GUY) == {"V:make": 1}
