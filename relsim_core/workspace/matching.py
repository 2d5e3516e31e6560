"""Pair the documents of a dataset's new edition with its old ones, so that they keep their ids.

This only ever runs between two editions of one dataset. A wrong pairing would put a label on another sentence,
whereas a missed one only retires a row, whose labels can be had back. So a doubtful pair is left apart.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from relsim_core.data.documents import Document, Mention, pair_id
from relsim_core.text.tokens import Span
from relsim_core.workspace.text_edits import distance, edits_between, moved

_TYPO_CHARS, _TYPO_SHARE = 6, 0.15
_ARGUMENT_TYPO_CHARS, _SHORTEST_MISSPELT_ARGUMENT = 2, 4
_SHARED_WORDS = 0.5
_CANDIDATES = 5
_WORD, _NUMBER = re.compile(r"\w+"), re.compile(r"\d+")


class _Content(NamedTuple):
    text: str
    task: str = ""
    spans: tuple[Span, ...] = ()
    """The modifier's and the head's, for a record of one pair."""

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(self.text[start:end].casefold() for start, end in self.spans)


def _content(document: Document, tasks: Mapping[str, str]) -> _Content:
    if not document.single_pair:
        return _Content(document.text)
    relation, spans = document.relations[0], {mention.id: mention.span for mention in document.mentions}
    task = tasks.get(relation.task, relation.task)
    return _Content(document.text, task, (spans[relation.modifier], spans[relation.head]))


def match_documents(old: Sequence[Document], new: Sequence[Document], tasks: Mapping[str, str]) -> dict[int, int]:
    """Each new document's position among the old, if it has one. `tasks` gives renamed tasks their new names."""
    before, after = [_content(document, tasks) for document in old], [_content(document, {}) for document in new]
    matches: dict[int, int] = {}

    def pair_up(key: Callable[[Document, _Content], Hashable], fits: Callable[[int, int], bool] | None = None) -> None:
        """Pair those left over that have the same key, unless it is None, in the order of their rows."""
        if len(matches) in (len(old), len(new)):
            return
        taken = set(matches.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, document in enumerate(old):
            if position not in taken:
                waiting[key(document, before[position])].append(position)
        waiting.pop(None, None)
        for position, document in enumerate(new):
            if position in matches or not (queue := waiting.get(key(document, after[position]))):
                continue
            for candidate in (queue[i] for i in range(min(len(queue), _CANDIDATES))):
                if fits is None or fits(candidate, position):
                    matches[position] = candidate
                    queue.remove(candidate)
                    break

    pair_up(lambda document, content: (content, document.source_id, document.part))
    pair_up(lambda document, content: (content, document.source_id))
    pair_up(lambda document, content: (content, document.part))
    pair_up(lambda document, content: content)
    # Ids that were counted afresh, as after a row was deleted, say nothing about the rows left over.
    ids_hold = all(old[i].source_id == new[j].source_id for j, i in matches.items() if old[i].source_id)

    def same_example(i: int, j: int) -> bool:
        return _is_revision(before[i], after[j])

    def typo_fixed(i: int, j: int) -> bool:
        has_other_id = ids_hold and None not in (old[i].source_id, new[j].source_id)
        return not has_other_id and _is_typo_fix(before[i], after[j])

    if ids_hold:
        pair_up(lambda d, content: d.source_id and (content.task, d.source_id, d.part), same_example)
        pair_up(lambda d, content: d.source_id and (content.task, d.source_id), same_example)
    # In another format, a row may have become a document, with its text cut into tokens.
    pair_up(
        lambda document, content: "".join(content.text.split()), lambda i, j: old[i].single_pair != new[j].single_pair
    )
    pair_up(lambda document, content: content.arguments or None, typo_fixed)
    taken = set(matches.values())
    for position in range(len(new)):
        in_its_place = matches.get(position - 1, position - 1) + 1
        is_free = position not in matches and in_its_place < len(old) and in_its_place not in taken
        if is_free and typo_fixed(in_its_place, position):
            matches[position] = in_its_place
            taken.add(in_its_place)
    return matches


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _marks_same_words(old: _Content, new: _Content) -> bool:
    """In one text: `circuit` for `short circuit` does, another noun or the two swapped does not."""
    return len(old.spans) == len(new.spans) and all(map(_overlap, old.spans, new.spans))


def _is_revision(old: _Content, new: _Content) -> bool:
    """Whether a row that kept its id is still the same example, and not another one put in its place."""
    if old.text == new.text:
        return _marks_same_words(old, new)
    if old.spans and old.arguments in (new.arguments, new.arguments[::-1]):
        return old.arguments == new.arguments
    before, after = (set(_WORD.findall(content.text.casefold())) for content in (old, new))
    return len(before & after) >= _SHARED_WORDS * max(len(before), len(after)) or _is_typo_fix(old, new)


def _is_typo_fix(old: _Content, new: _Content) -> bool:
    if old.task != new.task or len(old.spans) != len(new.spans):
        return False
    if old.text == new.text:
        return _marks_same_words(old, new)
    allowed = max(_TYPO_CHARS, _TYPO_SHARE * len(old.text))
    changed = [(before, after) for before, after in zip(old.arguments, new.arguments, strict=True) if before != after]
    if len(changed) > 1 or not _same_numbers(old.text, new.text):
        return False
    if changed and not _is_misspelling(*changed[0]):
        return False
    return abs(len(old.text) - len(new.text)) <= allowed and distance(old.text, new.text) <= allowed


def _is_misspelling(old: str, new: str) -> bool:
    is_long_enough = len(new) >= _SHORTEST_MISSPELT_ARGUMENT
    return is_long_enough and _same_numbers(old, new) and distance(old, new) <= _ARGUMENT_TYPO_CHARS


def _same_numbers(old: str, new: str) -> bool:
    """Another number makes another thing: IL-2 is not IL-4."""
    return _NUMBER.findall(old) == _NUMBER.findall(new)


def with_ids_of(earlier: Sequence[Document], new: Document, tag: str) -> Document:
    """The new document under the ids that it, its mentions and its relations had in its `earlier` states, the
    latest first. A new mention whose id was ever in use gets `tag` after it."""
    ids = _mention_ids(earlier, new, tag)
    known: dict[tuple[str, str], list[str]] = defaultdict(list)
    for relation in earlier[0].relations:
        known[relation.modifier, relation.head].append(relation.id)
    relations = []
    used: set[str] = set()
    for relation in new.relations:
        modifier, head = ids[relation.modifier], ids[relation.head]
        choices = [*known[modifier, head], pair_id(modifier, head), f"{pair_id(modifier, head)}#{len(used) + 1}{tag}"]
        used.add(id := next(choice for choice in choices if choice not in used))
        relations.append(relation._replace(id=id, modifier=modifier, head=head))
    mentions = tuple(mention._replace(id=ids[mention.id]) for mention in new.mentions)
    return new._replace(id=earlier[0].id, mentions=mentions, relations=tuple(relations))


def _mention_ids(earlier: Sequence[Document], new: Document, tag: str) -> dict[str, str]:
    old = earlier[0]
    if old.single_pair and new.single_pair:
        was, now = old.relations[0], new.relations[0]
        return {now.modifier: was.modifier, now.head: was.head}
    free: dict[str, Mention] = {}
    words: dict[str, str] = {}
    for state in earlier:
        edits = edits_between(state.text, new.text)
        for mention in state.mentions:
            if mention.id not in words and (fragments := moved(mention.fragments, edits)):
                free[mention.id] = mention._replace(fragments=fragments)
            words.setdefault(mention.id, state.text[slice(*mention.span)])
    ids = {}

    def fits(old: Mention, mention: Mention) -> bool:
        return _same_words(words[old.id], new.text[slice(*mention.span)])

    for key in (lambda mention: (mention.fragments, mention.type), lambda mention: mention.fragments):
        waiting = {key(mention): mention for mention in reversed(free.values())}
        for mention in new.mentions:
            if mention.id not in ids and key(mention) in waiting and fits(waiting[key(mention)], mention):
                ids[mention.id] = free.pop(waiting.pop(key(mention)).id).id
    for mention in new.mentions:
        if mention.id not in ids:
            resized = [old.id for old in free.values() if _overlap(old.span, mention.span) and fits(old, mention)]
            fresh = mention.id + tag if mention.id in words else mention.id
            ids[mention.id] = free.pop(resized[0]).id if len(resized) == 1 else fresh
    return ids


def _same_words(old: str, new: str) -> bool:
    """But for spacing, a typo, or a word more or less."""
    before, after = (set(_WORD.findall(text.casefold())) for text in (old, new))
    return old == new or before <= after or after <= before or _is_misspelling(old.casefold(), new.casefold())
