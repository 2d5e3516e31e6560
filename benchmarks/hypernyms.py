"""How often the mined hypernyms are WordNet ancestors of the sense meant, on SemEval-2007's training part."""

from itertools import islice

from benchmarks._shared import public_data, report
from relsim_core import MaskedSource, SentenceSource, load_dataset
from relsim_core.mining.evidence import CHANNELS


def main() -> None:
    lines = (public_data() / "wordnet-ancestors.tsv").read_text("utf-8").splitlines()
    ancestors = {sense: set(words.split()) for sense, _, words in (line.partition("\t") for line in lines)}
    examples = [example for task in load_dataset(public_data() / "semeval2007").tasks for example in task.train]
    arguments = [
        (example, channel, ancestors[sense])
        for example in examples
        for channel in CHANNELS
        if channel.kind == "hypernyms" and (sense := dict(example.notes).get(f"{channel.role} sense")) in ancestors
    ]
    for source in (MaskedSource(), SentenceSource()):
        evidence = source.evidence(examples)
        for top in (1, 5):
            hits = sum(not right.isdisjoint(islice(evidence.vector(c, x), top)) for x, c, right in arguments)
            report(f"{source.title}: among the first {top}, of {len(arguments)}", 100 * hits / len(arguments), "%")


if __name__ == "__main__":
    main()
