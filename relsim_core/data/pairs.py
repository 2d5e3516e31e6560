"""A document's examples: one for each relation, and one for each other ordered pair of mentions in a sentence."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from operator import attrgetter

from relsim_core.data import limits
from relsim_core.data.dataset import Example
from relsim_core.data.documents import Document, Mention, Notes, Relation, Schema, pair_id
from relsim_core.errors import RelSimError
from relsim_core.text.sentences import split_sentences
from relsim_core.text.tokens import Span
from relsim_core.wording import counted, some

VOTE_PREFIX, SUGGESTION, CONCEPT_RELATION = "label by ", "suggestion", "concept relation"
"""The notes that an example gets from `Relation.votes`, `Relation.suggestion` and `Document.concept_relations`."""

Facts = dict[tuple[str, str], list[str]]
"""The labels that a document gives to each two concepts."""
Links = dict[Span, set[Span]]
"""For the span of a modifier, those of its heads."""


def sentences_of(document: Document) -> Sequence[Span]:
    if document.single_pair:
        return [(0, len(document.text))]
    return document.sentences or split_sentences(document.text)


def task_of(document: Document) -> str:
    """The task of its unlinked pairs."""
    return document.relations[0].task if document.relations else ""


def is_finished(document: Document, sentence: Span) -> bool:
    """Whether all the sentence's relations were sought."""
    if document.exhaustive:
        return True
    before = bisect_right(document.finished, sentence[0], key=lambda span: span[0])
    return before > 0 and sentence[1] <= document.finished[before - 1][1]


def sentence_groups(document: Document) -> list[tuple[Span, list[Mention]]]:
    """Each sentence that has mentions, with them. Sentences that a mention runs across count as one."""
    mentions = sorted(document.mentions, key=attrgetter("fragments"))
    sentences = (sentences_of(document) if mentions else ()) or [(0, len(document.text))]
    later_starts = [start for start, _ in sentences[1:]]
    groups: list[tuple[Span, list[Mention]]] = []
    group_start = group_end = 0
    members: list[Mention] = []
    for mention in mentions:
        start, end = mention.span
        if start >= group_end:
            group_start, members = min(start, sentences[bisect_right(later_starts, start)][0]), []
        elif end > group_end:
            groups.pop()
        if end > group_end:
            group_end = max(end, sentences[bisect_right(later_starts, end - 1)][1])
            groups.append(((group_start, group_end), members))
        members.append(mention)
    return groups


def passages(document: Document, relations: Iterable[Relation] | None = None) -> Sequence[Span]:
    """Its sentences, with those that a mention or a relation runs across joined. By default all its relations count."""
    if not document.mentions:
        return sentences_of(document)
    spans = {mention.id: mention.span for mention in document.mentions}
    stretches = [*sentences_of(document), *spans.values()]
    for relation in document.relations if relations is None else relations:
        edges = (*spans[relation.modifier], *spans[relation.head])
        stretches.append((min(edges), max(edges)))
    joined: list[Span] = []
    for start, end in sorted(stretches):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


class PairMaker:
    """Makes the examples of a dataset's documents, and counts what became of their pairs."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.symmetric = schema.symmetric
        self.tasks: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
        """The examples by task and part."""
        self.tasks.update({task: defaultdict(list) for task in schema.tasks})
        self.counts: Counter[str] = Counter()
        self.cases: dict[str, list[str]] = defaultdict(list)
        self.tasks_with_negatives: set[str] = set()

    def add(self, document: Document) -> None:
        mentions = {mention.id: mention for mention in document.mentions}
        if not document.single_pair:
            self._add_all_pairs(document, mentions)
            return
        for relation in document.relations:
            name = f"{document.name}.{relation.name}" if relation.name else document.name
            example = _example(name, document, relation, mentions[relation.modifier], mentions[relation.head])
            self.tasks[relation.task]["unlabelled" if relation.label is None else document.part].append(example)

    def _add_all_pairs(self, document: Document, mentions: dict[str, Mention]) -> None:
        groups = sentence_groups(document)
        sentence_of = {mention.id: sentence for sentence, members in groups for mention in members}
        linked: Links = defaultdict(set)
        for relation in document.relations:
            modifier, head = mentions[relation.modifier], mentions[relation.head]
            linked[modifier.span].add(head.span)
            if relation.label in self.symmetric:
                linked[head.span].add(modifier.span)
            sentences = sorted([sentence_of[modifier.id], sentence_of[head.id]])
            if example := self._linked(document, relation, modifier, head, *sentences):
                self.tasks[relation.task]["unlabelled" if relation.label is None else document.part].append(example)
        task, facts = task_of(document), _facts(document)
        for sentence, members in groups:
            if len(members) > 1 and (examples := self._unlinked(document, sentence, members, linked, facts)):
                is_negative = examples[0].label is not None
                self.tasks[task][document.part if is_negative else "unlabelled"] += examples
                if is_negative:
                    self.tasks_with_negatives.add(task)

    def _linked(
        self, document: Document, relation: Relation, modifier: Mention, head: Mention, first: Span, last: Span
    ) -> Example | None:
        name = f"{document.name or document.id}-{relation.name or relation.id.replace('>', '-')}"
        if modifier.span == head.span:
            self.cases["self"].append(f"{name}: {relation.label} on {document.text[slice(*head.span)][:40]!r}")
            return None
        if last[1] - first[0] > limits.MAX_SENTENCE_CHARS:
            self.cases["far"].append(name)
            return None
        if first != last:
            self.counts["across"] += 1
        return _example(name, document, relation, modifier, head, (first[0], last[1]))

    def _unlinked(
        self, document: Document, sentence: Span, members: list[Mention], linked: Links, facts: Facts
    ) -> list[Example]:
        treatment = self.schema.unlinked
        if treatment == "negative" and not is_finished(document, sentence):
            treatment = "unannotated"
        start, end = sentence
        if len(members) > limits.MAX_SENTENCE_MENTIONS or end - start > limits.MAX_SENTENCE_CHARS:
            self.cases["crowded"].append(document.name or document.id)
            return []
        if treatment == "skip":
            self.counts["skip"] += 1
            return []
        # Words marked twice, under two types, are paired once, or the pair would be both linked and unlinked.
        by_span: dict[Span, Mention] = {}
        for mention in members:
            by_span.setdefault(mention.span, mention)
        label = self.schema.negative if treatment == "negative" else None
        examples = _unlinked_examples(document, sentence, by_span, linked, label, facts)
        self._count_unlinked(treatment, len(examples))
        return examples

    def _count_unlinked(self, treatment: str, count: int) -> None:
        self.counts[treatment] += count
        self.counts["unlinked"] += count
        if self.counts["unlinked"] > limits.MAX_UNLINKED_PAIRS:
            raise RelSimError(
                f"The documents have more than the limit of {limits.MAX_UNLINKED_PAIRS:,} unlinked pairs. "
                "Give fewer documents, or read only the linked pairs with --unlinked skip."
            )

    def remarks(self) -> Iterator[str]:
        counts, cases = self.counts, self.cases
        if count := counts["negative"]:
            yield (
                f"Labelled {self.schema.negative}: {counted(count, 'unlinked pair')} of mentions in one sentence, "
                "each order counting as a pair. --unlinked and --symmetric change that."
            )
        if count := counts["unlabelled"]:
            yield f"Left unlabelled: {counted(count, 'unlinked pair')} of mentions in one sentence."
        if count := counts["unannotated"]:
            yield f"Ready to label: {counted(count, 'pair')} of mentions, in documents whose pairs nobody has labelled."
        if count := counts["skip"]:
            yield f"Left out: the unlinked pairs of {counted(count, 'sentence')}."
        if count := counts["across"]:
            yield f"Kept: {counted(count, 'relation')} across sentences. Unlinked pairs come only from within one."
        if found := cases["self"]:
            yield f"No example comes from {counted(len(found), 'link')} of some words to themselves: {some(found, 3)}."
        if found := cases["far"]:
            yield (
                f"No example comes from {counted(len(found), 'relation')} whose sentences run over "
                f"{limits.MAX_SENTENCE_CHARS:,} characters: {some(found, 3)}."
            )
        if found := cases["crowded"]:
            yield (
                f"No unlinked pairs come from {counted(len(found), 'sentence')} of over "
                f"{limits.MAX_SENTENCE_MENTIONS} mentions or {limits.MAX_SENTENCE_CHARS:,} characters, "
                f"in {some(dict.fromkeys(found), 3)}."
            )


def _unlinked_examples(
    document: Document, sentence: Span, mentions: dict[Span, Mention], linked: Links, label: str | None, facts: Facts
) -> list[Example]:
    """Most of a dataset's examples are made here, so the inner loop computes as little as it can."""
    start, end = sentence
    text, notes, id, part = document.text[start:end], document.notes, document.id, document.part
    placed = [(span, (span[0] - start, span[1] - start), m.id, m.type, m) for span, m in mentions.items()]
    examples = []
    for modifier_span, modifier_here, modifier_id, modifier_type, modifier in placed:
        heads = linked.get(modifier_span, ())
        name_start, relation_start = f"{document.name or id}-{modifier_id}-", pair_id(modifier_id, "")
        for head_span, head_here, head_id, head_type, head in placed:
            if head is not modifier and head_span not in heads:
                name, relation, types = name_start + head_id, relation_start + head_id, (modifier_type, head_type)
                said = notes + _concept_notes(facts, modifier, head) if facts else notes
                examples.append(
                    Example(name, text, modifier_here, head_here, label, True, said, types, id, relation, start, part)
                )
    return examples


def _example(
    name: str, document: Document, relation: Relation, modifier: Mention, head: Mention, stretch: Span | None = None
) -> Example:
    modifier_span, head_span = modifier.span, head.span
    text, offset = document.text, 0
    if stretch:
        text, offset = text[stretch[0] : stretch[1]], stretch[0]
        modifier_span = (modifier_span[0] - offset, modifier_span[1] - offset)
        head_span = (head_span[0] - offset, head_span[1] - offset)
    notes = document.notes + relation.notes
    if relation.votes:
        notes += tuple((VOTE_PREFIX + annotator, label) for annotator, label in relation.votes)
    if relation.suggestion is not None:
        notes += ((SUGGESTION, relation.suggestion),)
    return Example(
        name,
        text,
        modifier_span,
        head_span,
        relation.label,
        document.has_sentence,
        notes,
        (modifier.type, head.type),
        document.id,
        relation.id,
        offset,
        document.part,
        relation.given_by,
    )


def _facts(document: Document) -> Facts:
    facts: Facts = {}
    for modifier, head, label in document.concept_relations:
        facts.setdefault((modifier, head), []).append(label)
    return facts


def _concept_notes(facts: Facts, modifier: Mention, head: Mention) -> Notes:
    if "|" in modifier.concept or "|" in head.concept:
        pairs = product(modifier.concept.split("|"), head.concept.split("|"))
        labels = [label for pair in pairs for label in facts.get(pair, ())]
    else:
        labels = facts.get((modifier.concept, head.concept), [])
    return ((CONCEPT_RELATION, ", ".join(dict.fromkeys(labels))),) if labels else ()
