"""`finetuned` from an empty cache, against plain full fine-tuning with transformers for the same epochs.

It trains on 600 of SemEval-2010's examples and 100 of CoNLL04's sentences; with `--full`, on all that each
benchmark has. The plain way is timed over some steps, and scaled up.
"""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import psutil
import torch
import transformers

from benchmarks._shared import public_data, report, scratch_workspace
from relsim_core import Finetuned, load_dataset
from relsim_core.data.dataset import Example
from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model
from relsim_core.evaluation.protocol import prepared
from relsim_core.extraction.models import training_sentences
from relsim_core.extraction.training import fit_extractor
from relsim_core.progress import Progress

BATCH, PLAIN_STEPS, EPOCHS = 16, 12, 2


def plain_seconds_a_step(texts: Sequence[str]) -> float:
    """As transformers' own example trains: all layers, AdamW, shuffled batches each padded to its longest."""
    lm = load_language_model()
    device, random = lm.network.device, np.random.default_rng(0)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(DEFAULT_MODEL).to(device).train()
    optimiser = torch.optim.AdamW(network.parameters(), 2e-5, fused=True)
    times = []
    for _ in range(1 + PLAIN_STEPS):
        batch = lm.tokenizer(random.choice(texts, BATCH).tolist(), padding=True, return_tensors="pt").to(device)
        start = time.perf_counter()
        with torch.autocast(device.type, enabled=lm.network.dtype == torch.bfloat16, dtype=torch.bfloat16):
            loss = network(**batch, labels=torch.zeros(BATCH, dtype=torch.long, device=device)).loss
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()
        times.append(time.perf_counter() - start)
    return float(np.mean(times[1:]))


def with_markers(example: Example) -> str:
    text = example.text
    for (start, end), marker in sorted([(example.modifier_span, "@"), (example.head_span, "#")], reverse=True):
        text = f"{text[:start]}{marker} {text[start:end]} {marker}{text[end:]}"
    return text


def measure(name: str, train: Callable[[Progress], Finetuned]) -> tuple[float, Finetuned]:
    """The seconds that it took, `kernel` and the first reading included, and the trained system."""
    sizes, start = [], time.perf_counter()
    fitted = train(lambda *_: sizes.append(psutil.Process().memory_info().rss))
    seconds = time.perf_counter() - start
    report(f"{name}: training", seconds)
    report("  memory", max(sizes) / 1e9, "GB")
    return seconds, fitted


def main() -> None:
    full = "--full" in sys.argv
    with scratch_workspace():
        load_language_model()
        # Over 500, so that `kernel` mines nothing, as on the whole benchmark.
        task = prepared(load_dataset("semeval2010").tasks[0])
        pairs = task.train[: None if full else 600]
        marked = training_sentences(load_dataset(str(public_data() / "conll04")), with_dev=True)
        marked = marked.only(marked.sentences[: None if full else 100])
        system = Finetuned(epochs=None if full else EPOCHS)
        jobs = {
            f"{len(pairs):,} marked pairs": (
                lambda progress: replace(system).fit(pairs, progress=progress),
                list(map(with_markers, pairs)),
            ),
            f"{len(marked.sentences):,} sentences, with their mentions": (
                lambda progress: fit_extractor(marked, classifier=replace(system), progress=progress).classifier,
                [sentence.text for sentence in marked.sentences],
            ),
        }
        ours = {name: measure(name, train) for name, (train, _) in jobs.items()}
        for name, (seconds, fitted) in ours.items():
            texts, epochs = jobs[name][1], fitted.curve_[-1].epoch
            plain = plain_seconds_a_step(texts) * epochs * len(texts) / BATCH
            report(f"{name}: plain full fine-tuning for {epochs:g} epochs", plain)
            report("  against finetuned", plain / seconds, "times")
        if full:
            (_, of_pairs), _ = ours.values()
            score = task.metric.score([example.label for example in task.test], of_pairs.classify(task.test).labels)
            report("SemEval-2010's test score", f"{score:.2f}", "")


if __name__ == "__main__":
    main()
