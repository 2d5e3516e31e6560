"""A document's examples: one for each relation, and one for each other ordered pair of mentions in a sentence."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from relsim_core.data import limits
from relsim_core.data.dataset import Example, Span
from relsim_core.data.documents import Document, Mention, Notes, Relation, Schema, pair_id
from relsim_core.errors import RelSimError
from relsim_core.text.sentences import split_sentences
from relsim_core.wording import counted, some

VOTE_PREFIX, SUGGESTION, CONCEPT_RELATION = "label by ", "suggestion", "concept relation"
"""The notes that an example gets from `Relation.votes`, `Relation.suggestion` and `Document.concept_relations`."""

Facts = dict[tuple[str, str], list[str]]
"""The labels that a document gives to each two concepts."""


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
    mentions = sorted(document.mentions, key=lambda mention: mention.fragments)
    sentences = (sentences_of(document) if mentions else ()) or [(0, len(document.text))]
    starts = [start for start, _ in sentences]
    groups: list[tuple[Span, list[Mention]]] = []
    group_start = group_end = 0
    for mention in mentions:
        start, end = mention.span
        if start >= group_end:
            group_start = min(start, starts[max(bisect_right(starts, start) - 1, 0)])
            groups.append(((0, 0), []))
        if end > group_end:
            group_end = max(end, sentences[max(bisect_right(starts, end - 1) - 1, 0)][1])
            groups[-1] = ((group_start, group_end), groups[-1][1])
        groups[-1][1].append(mention)
    return groups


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
        linked = set()
        for relation in document.relations:
            modifier, head = mentions[relation.modifier], mentions[relation.head]
            linked.add((modifier.span, head.span))
            if relation.label in self.symmetric:
                linked.add((head.span, modifier.span))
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
        self, document: Document, sentence: Span, members: list[Mention], linked: set[tuple[Span, Span]], facts: Facts
    ) -> list[Example]:
        name = document.name or document.id
        treatment = self.schema.unlinked
        if treatment == "negative" and not is_finished(document, sentence):
            treatment = "unannotated"
        start, end = sentence
        if len(members) > limits.MAX_SENTENCE_MENTIONS or end - start > limits.MAX_SENTENCE_CHARS:
            self.cases["crowded"].append(name)
            return []
        if treatment == "skip":
            self.counts["skip"] += 1
            return []
        # Words marked twice, under two types, are paired once, or the pair would be both linked and unlinked.
        by_span: dict[Span, Mention] = {}
        for mention in members:
            by_span.setdefault(mention.span, mention)
        ends = [(m, m.id, m.type, span, (span[0] - start, span[1] - start)) for span, m in by_span.items()]
        label = self.schema.negative if treatment == "negative" else None
        text, notes, id, part = document.text[start:end], document.notes, document.id, document.part
        examples = [
            Example(
                f"{name}-{modifier_id}-{head_id}",
                text,
                modifier_here,
                head_here,
                label,
                True,
                notes + _concept_notes(facts, modifier, head) if facts else notes,
                (modifier_type, head_type),
                id,
                pair_id(modifier_id, head_id),
                start,
                part,
            )
            for modifier, modifier_id, modifier_type, modifier_span, modifier_here in ends
            for head, head_id, head_type, head_span, head_here in ends
            if modifier is not head and (modifier_span, head_span) not in linked
        ]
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
