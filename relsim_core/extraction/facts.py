"""The distinct facts among many found relations."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from relsim_core.data.metric import flipped, relation_of
from relsim_core.data.spreadsheet import table_to_csv, table_to_xlsx
from relsim_core.errors import RelSimError
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.extraction.terms import Key, term_key

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
SUPPORTS_KEPT = 3
_COLUMNS = ("modifier", "label", "head", "count", "confidence", "modifier type", "head type", "documents", "sentences")
_XLSX_ROWS = 1_048_575


class Support(NamedTuple):
    confidence: float
    document: str
    sentence: str


@dataclass(slots=True)
class Fact:
    label: str
    spellings: Counter[tuple[str, str, str, str]] = field(default_factory=Counter)
    """The modifier and head as written, and their types."""
    supports: list[Support] = field(default_factory=list)
    """The surest first."""

    def row(self) -> tuple:
        ((modifier, head, *types), _), *_ = self.spellings.most_common(1)
        documents = "\n".join(support.document for support in self.supports)
        sentences = "\n".join(" ".join(support.sentence.split()) for support in self.supports)
        count, confidence = self.spellings.total(), self.supports[0].confidence
        return modifier, self.label, head, count, confidence, *types, documents, sentences


def as_stated(sentence: Sentence, relation: FoundRelation, symmetric: Collection[str]) -> FoundRelation:
    """One way to put each fact: `Cause-Effect(e2,e1)` of a and b becomes `Cause-Effect` of b and a."""
    modifier, head, label = relation.modifier, relation.head, relation_of(relation.label)
    if label in symmetric:
        backwards = term_key(sentence.quote(head)) < term_key(sentence.quote(modifier))
    else:
        backwards = flipped(relation.label) < relation.label
    if backwards:
        modifier, head = head, modifier
    return FoundRelation(modifier, head, label, relation.confidence)


def fact_table(sentences: Iterable[Sentence], symmetric: Collection[str] = ()) -> pd.DataFrame:
    """A row for each (modifier, label, head), whatever the letter case and number. The most often stated come first.

    A fact's confidence is that of its surest statement.
    """
    facts: dict[tuple[Key, str, Key], Fact] = {}
    for sentence in sentences:
        for relation in sentence.relations:
            modifier, head, label, confidence = as_stated(sentence, relation, symmetric)
            words = [" ".join(sentence.quote(mention).split()) for mention in (modifier, head)]
            fact = facts.setdefault((term_key(words[0]), label, term_key(words[1])), Fact(label))
            fact.spellings[words[0], words[1], sentence.mentions[modifier].type, sentence.mentions[head].type] += 1
            supports = [*fact.supports, Support(confidence, sentence.document, sentence.text)]
            by_sentence = {support.sentence: support for support in sorted(supports)}
            fact.supports = heapq.nlargest(SUPPORTS_KEPT, by_sentence.values())
    table = pd.DataFrame([fact.row() for fact in facts.values()], columns=_COLUMNS)
    return table.sort_values(["count", "confidence"], ascending=False, kind="stable", ignore_index=True)


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    if suffix != ".xlsx":
        return table_to_csv(table, "\t" if suffix == ".tsv" else ",")
    if len(table) > _XLSX_ROWS:
        raise RelSimError(f"{len(table):,} facts are more than the {_XLSX_ROWS:,} rows of a sheet. Write a .csv file.")
    return table_to_xlsx(table)
