"""From 150 sentences with only their related pairs, and two term lists, to a table of drugs' adverse effects.

ADE is split by PubMed id. The table is made from a random sample of the other abstracts, with all their sentences.
`--dev` gives the part that settings are chosen on.
"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from benchmarks._shared import public_data, report
from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.extraction.facts import fact_table
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.scoring import Tally
from relsim_core.extraction.terms import TermLists, term_key
from relsim_core.extraction.training import fit_extractor

LABELLED = 150
ABSTRACTS = 100

Abstracts = dict[str, dict[str, list[tuple[str, str]]]]
"""By PubMed id and sentence, the drugs and their effects."""


def read_ade() -> Abstracts:
    abstracts: Abstracts = defaultdict(lambda: defaultdict(list))
    with gzip.open(public_data() / "ade/DRUG-AE.rel.gz", "rt") as file:
        for line in file:
            pmid, sentence, effect, _, _, drug, *_ = line.split("|")
            abstracts[pmid][sentence].append((drug, effect))
    with gzip.open(public_data() / "ade/ADE-NEG.txt.gz", "rt") as file:
        for line in file:
            pmid, _, sentence = line.strip().partition(" NEG ")
            abstracts[pmid].setdefault(sentence, [])
    return abstracts


def split(abstracts: Abstracts) -> dict[str, list[str]]:
    ids = sorted(abstracts, key=digest)
    half, tenth = len(ids) // 2, len(ids) // 10
    return {"train": ids[:half], "dev": ids[half : half + tenth], "test": ids[half + tenth :]}


def training_data(abstracts: Abstracts, ids: list[str]) -> tuple[MarkedSentences, TermLists]:
    related = [(pmid, sentence, pairs) for pmid in ids for sentence, pairs in abstracts[pmid].items() if pairs]
    drugs, effects = zip(*(pair for _, _, pairs in related for pair in pairs), strict=True)
    examples = []
    for pmid, sentence, pairs in sorted(related, key=digest)[:LABELLED]:
        for pair in pairs:
            drug, effect = ((sentence.index(words), sentence.index(words) + len(words)) for words in pair)
            examples.append(Example(pmid, sentence, drug, effect, "causes", document=pmid))
    marked = MarkedSentences.of_dataset(Dataset("ade", (Task("ade", tuple(examples)),)))
    return marked, TermLists.of({"drug": drugs, "effect": effects})


def report_facts(what: str, found: Iterable[tuple[str, str]], gold: Iterable[tuple[str, str]]) -> None:
    given, wanted = ({(term_key(drug), term_key(effect)) for drug, effect in pairs} for pairs in (found, gold))
    tally = Tally(len(given & wanted), len(given), len(wanted))
    report(f"{what}: precision, recall, F1", f"{tally.precision:.1f} {tally.recall:.1f} {tally.f1:.1f}", "")


def main() -> None:
    part = "dev" if "--dev" in sys.argv else "test"
    abstracts = read_ade()
    parts = split(abstracts)
    marked, terms = training_data(abstracts, parts["train"])
    sample = [abstracts[pmid] for pmid in parts[part][:ABSTRACTS]]
    sentences = [sentence for abstract in sample for sentence in abstract]
    gold = [pair for abstract in sample for pairs in abstract.values() for pair in pairs]
    with_none = sum(not pairs for abstract in sample for pairs in abstract.values())
    report(f"ADE {part}: sentences, those with no relation, relations", f"{len(sentences)} {with_none} {len(gold)}", "")

    def listed(sentence: str, type: str) -> list[str]:
        return [sentence[slice(*mention.span)] for mention in terms.find(sentence) if mention.type == type]

    together = (
        pair for sentence in sentences for pair in product(listed(sentence, "drug"), listed(sentence, "effect"))
    )
    report_facts("Any listed drug and effect in one sentence", together, gold)
    for finders in (["terms"], ["terms", "learned"]):
        extractor = fit_extractor(marked, terms=terms, finders=finders)
        found = extractor.annotate(sentences)
        for threshold in (0.3, 0.6, 0.8):
            table = fact_table(sentence.above(threshold) for sentence in found)
            report_facts(
                f"{' and '.join(finders)}, at {threshold}", zip(table["modifier"], table["head"], strict=True), gold
            )


if __name__ == "__main__":
    main()
