"""Nakov and Kozareva (2011), section 2.2: "* such as NOUN and *", and the further patterns of Hearst (1992)."""

from collections.abc import Iterator

from relsim_core.mining.corpus.queries import SUCH_AS, FoundTerm, Query, inflections
from relsim_core.text.chunks import Parse
from relsim_core.text.lemmas import noun_lemma
from relsim_core.text.word_classes import FUNCTION_WORDS

_OPENERS = frozenset({"including", "especially", "particularly"})
_KINDS = frozenset({"kind", "type", "form", "sort"})
_MEASURES = frozenset({"variety", "range", "number", "lot", "host", "group", "series", "set", "amount", "use"})
_LONGEST_LIST = 12

Listed = tuple[int | None, list[int]]
"""The chunk that names a class, if any is sure, and the chunks of its members."""


def list_mates(parse: Parse, query: Query) -> Iterator[FoundTerm]:
    """The hypernym and co-hyponyms of the query's noun."""
    forms = inflections(query.first)
    match = _such_as if query.pattern == SUCH_AS else _any_pattern
    for token in parse.heads(forms):
        index = parse.phrase_headed_by(token)
        above, members = (None, []) if index is None else match(parse, index)
        if len(members) > 1 and parse.at(members[-1]).tag == "NNS" and parse.may_share_head(*members[-2:]):
            del members[-2]
        if index not in members:
            continue
        found = [("hypernyms", parse.at(above))] if above is not None else []
        found += [("cohyponyms", parse.at(i)) for i in members if not parse.is_name(parse.at(i).end - 1)]
        for kind, chunk in found:
            if chunk.word not in forms and _is_content_word(chunk.word):
                yield FoundTerm(kind, noun_lemma(chunk.word), (parse.span(token, token + 1),), parse.head_span(chunk))


def _such_as(parse: Parse, index: int) -> Listed:
    """The paper's pattern to the letter. Where the class is in doubt, the co-hyponym still counts."""
    phrase = parse.at(index)
    if parse.words[max(0, phrase.end - 3) : phrase.end + 1] != ["such", "as", phrase.word, "and"]:
        return None, []
    members = [member for member in _coordinated(parse, index) if not _is_other(parse, member)]
    return _class_before(parse, index), members


def _any_pattern(parse: Parse, index: int) -> Listed:
    members = _coordinated(parse, index)
    above = _class_before(parse, members[0])
    if len(members) > 1 and _is_other(parse, members[-1]):
        last = members.pop()
        if above is None:
            above, members = _class_after(parse, members, last)
    if above is not None:
        return above, members
    literal = _such_as(parse, index)
    return literal if literal[1] else (_class_named(parse, index), [index])


def _coordinated(parse: Parse, index: int) -> list[int]:
    """The phrases of the list that this one is in: `tea, coffee, and milk`."""

    def link(at: int, step: int) -> list[str]:
        words = [parse.at(at + step * n).word for n in (1, 2)]
        words = words if words[::step] in ([",", "and"], [",", "or"]) else words[:1]
        joins = words[0] in {",", "and", "or"} and parse.is_complete(at + step * (len(words) + 1))
        return words if joins else []

    start = index
    while index - start < 2 * _LONGEST_LIST and (words := link(start, -1)) and (start == index or words == [","]):
        start -= len(words) + 1
    members = [start]
    while words := link(members[-1], 1):
        members.append(members[-1] + len(words) + 1)
        if words != [","]:
            # A comma before "and", with only one member so far, starts a new clause.
            new_clause = len(members) == 2 and len(words) == 2
            return members[:-1] if new_clause else members
    # With no "and", what follows a comma is no member: "In drinks such as tea, caffeine abounds".
    return [start] if len(members) < 4 else members[:-1]


def _class_before(parse: Parse, first: int) -> int | None:
    """`drinks such as`, `such drinks as`, `drinks, including`."""
    at = first - 1
    opener = parse.at(at).word
    if opener == "as" and parse.at(at - 1).label == "NP":
        return at - 1 if parse.words[parse.at(at - 1).start] == "such" else None
    if opener == "as" and parse.at(at - 1).word == "such":
        at -= 1
    elif opener not in _OPENERS:
        return None
    at -= 2 if parse.at(at - 1).word in {",", "(", "—", "–", "--"} else 1
    phrase = parse.at(at)
    if phrase.label != "NP":
        return None
    plural, higher = phrase.tag.endswith("S"), parse.at(at - 2)
    if parse.is_preposition(at - 1) and higher.label == "NP":
        transparent = noun_lemma(higher.word) in _KINDS | _MEASURES and parse.at(at - 1).word == "of"
        if not transparent and (not plural or (higher.tag.endswith("S") and parse.at(at - 1).word == "of")):
            return None  # "sources of energy such as coal" may list sources or energy.
    return at if plural or opener == "as" else None


def _is_other(parse: Parse, index: int) -> bool:
    chunk = parse.at(index)
    return "other" in parse.words[chunk.start : chunk.end]


def _class_after(parse: Parse, members: list[int], last: int) -> Listed:
    """`tea, coffee and other drinks`."""
    if parse.at(last + 1).word == "of":
        return None, members
    # In "the price of tea and other costs", tea is no member; in "In winter, tea and", nor is winter.
    before = members[0] - 1
    doubtful = parse.is_preposition(before) and parse.at(before - 1).label != "VP"
    return last, members[1:] if doubtful else members


def _class_named(parse: Parse, index: int) -> int | None:
    """`coffee is a kind of drink`."""
    words = [parse.at(index + n).word for n in (1, 2, 3)]
    stated = words[0] in {"is", "are"} and words[1] in _KINDS and words[2] == "of"
    negated = parse.words[parse.at(index + 2).start] == "no"
    subject = not parse.is_preposition(index - 1) and parse.at(index - 1).label != "VP"
    return index + 4 if stated and subject and not negated and parse.is_complete(index + 4) else None


def _is_content_word(word: str) -> bool:
    return len(word) > 1 and word.replace("-", "").isalpha() and word not in FUNCTION_WORDS
