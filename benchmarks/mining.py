"""Mining beside the transformers fill-mask pipeline, on the same prompts."""

import transformers

from benchmarks._shared import public_data, report, seconds
from relsim_core import load_dataset
from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model
from relsim_core.mining import patterns
from relsim_core.mining.fills import GAP, gap_states

_PAIRS = 48
_TOP = 100


def main() -> None:
    examples = load_dataset(public_data() / "formats/kbp37.txt").examples
    pairs = list(dict.fromkeys(example.pair for example in examples))[:_PAIRS]
    nouns = sorted({noun for pair in pairs for noun in pair})
    model, prompts = load_language_model(), []

    def mine() -> None:
        patterns.mine_nouns(model, nouns)
        patterns.mine_pairs(model, pairs)

    def recording(model: object, asked: list[str]) -> list:
        prompts.extend(prompt.replace(GAP, "<mask>") for prompt in asked)
        return gap_states(model, asked)

    patterns.gap_states = recording
    mine()
    patterns.gap_states = gap_states
    ours = seconds(mine)
    report(f"RelSim, {len(pairs)} pairs and {len(nouns)} nouns, {len(prompts)} prompts", ours)

    def against(what: str, batch_size: int, **options: object) -> None:
        fill = transformers.pipeline("fill-mask", DEFAULT_MODEL, top_k=_TOP, **options)
        fill(prompts[:8])
        theirs = seconds(lambda: fill(prompts, batch_size=batch_size))
        report(f"pipeline, {what}: {theirs:.1f} s", theirs / ours, "x")

    against("as it comes", 1)
    against("batches of 64", 64)
    against(f"batches of 64 in {model.network.dtype}", 64, dtype=model.network.dtype)


if __name__ == "__main__":
    main()
