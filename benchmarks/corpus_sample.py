"""Draw a seeded random sample of extractions from the public corpus, to be labelled right or wrong.

The sample quotes the corpus, so keep it out of the repository. docs/corpus.md gives the rule for labelling.
"""

import argparse
import random

from benchmarks._shared import public_data
from relsim_core.mining.corpus import Citation, CorpusSource
from relsim_core.mining.evidence import CHANNELS
from relsim_core.workspace.loading import load_dataset


def marked(citation: Citation) -> str:
    """Nouns in [brackets] and the term's words in {braces}."""
    text = citation.text
    marks = [(span, "[]") for _, span in citation.nouns] + [(citation.term, "{}")]
    for (start, end), (opening, closing) in sorted(marks, reverse=True):
        text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--more-patterns", action="store_true")
    parser.add_argument("--only", choices=["nouns", "pairs"], help="draw from these extractions alone")
    options = parser.parse_args()

    data = public_data()
    pairs = load_dataset(data / "semeval2007").pairs
    source = CorpusSource((str(data / "corpus"),), options.more_patterns)
    evidence = source.evidence(pairs)
    channels = {"nouns": CHANNELS[:-1], "pairs": CHANNELS[-1:]}.get(options.only, CHANNELS)
    rows = {(channel.kind, channel.key(pair)): (channel, pair) for pair in pairs for channel in channels}
    extractions = [
        (channel, pair, term, nth)
        for channel, pair in rows.values()
        for term, count in evidence.vector(channel, pair).items()
        for nth in range(int(count))
    ]
    print(f"# {options.size} of {len(extractions)} extractions, seed {options.seed}")
    drawn = random.Random(options.seed).sample(extractions, options.size)
    for number, (channel, pair, term, nth) in enumerate(drawn, 1):
        label = term if channel.role == "relation" else f"{channel.kind[:-1]}:{term}"
        print(number, label, marked(source.sentences(channel, pair, term)[nth]), sep="\t")


if __name__ == "__main__":
    main()
