"""Mining unseen sentences, beside the general evidence that release 0.2.0 mined for the same examples."""

import os
import statistics
import tempfile
from collections.abc import Sequence
from functools import partial

from benchmarks._shared import public_data, report, seconds
from relsim_core import MaskedSource, Neighbours, SentenceSource, load_dataset
from relsim_core.data.dataset import Example
from relsim_core.data.markup import parse_tagged
from relsim_core.mining.evidence import Source
from relsim_core.mining.inspection import sentence_changes, unknown_nouns

_EXAMPLES = 150
_TYPED = (
    "The <e2>baker</e2> kneaded the <e1>dough</e1> before dawn.",
    "A faulty <e1>valve</e1> led to the <e2>flood</e2> in the cellar.",
    "She keeps her <e1>letters</e1> in a wooden <e2>box</e2> under the bed.",
    "The <e1>wheel</e1> of the <e2>cart</e2> came loose on the hill.",
    "Doctors treat severe <e2>malaria</e2> with <e1>artesunate</e1>.",
    "This <e1>cider</e1> is pressed from local <e2>apples</e2>.",
    "The <e2>surgeon</e2> closed the wound with a <e1>stapler</e1>.",
)


def mining_seconds(source: Source, examples: Sequence[Example]) -> float:
    """With nothing cached but what ships."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["RELSIM_HOME"] = home
        return seconds(partial(source.evidence, examples))


def explain(system: Neighbours, example: Example) -> None:
    """What Explore computes for a typed sentence."""
    system.explain(example)
    sentence_changes(SentenceSource(), example)
    unknown_nouns(SentenceSource(), example)


def main() -> None:
    warm_up = parse_tagged("The <e1>model</e1> is loaded before the <e2>clock</e2> starts.")
    mining_seconds(SentenceSource(), [warm_up])
    for name in ("formats/kbp37.txt", "conll04"):
        examples = load_dataset(public_data() / name).examples[:_EXAMPLES]
        general, meant = (mining_seconds(source, examples) for source in (MaskedSource(), SentenceSource()))
        report(f"{name}: an example, in the sentence", 1000 * meant / len(examples), "ms")
        report(f"{name}: general evidence, {1000 * general / len(examples):.0f} ms", general / meant, "x")
    with tempfile.TemporaryDirectory() as home:
        os.environ["RELSIM_HOME"] = home
        system = Neighbours().fit(load_dataset("sample-multiway").tasks[0].train)
        explain(system, warm_up)
        times = [1000 * seconds(partial(explain, system, parse_tagged(text))) for text in _TYPED]
    report(f"a typed sentence, explained (the slowest: {max(times):.0f} ms)", statistics.median(times), "ms")


if __name__ == "__main__":
    main()
