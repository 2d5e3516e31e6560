"""Training and extraction against one plain pass of the encoder, and extraction on ten times the text.

It uses 200 of CoNLL04's training sentences or, with `--full`, all of train and dev.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import psutil
import torch

from benchmarks._shared import public_data, report
from relsim_core.data.deriving import derive
from relsim_core.encoder.language_model import load_language_model
from relsim_core.extraction.corpus import extract_files
from relsim_core.extraction.models import extractor_of, train
from relsim_core.workspace.sources import read_path

_BATCH_TOKENS = 512


def plain_pass(sentences: Sequence[str]) -> None:
    """All the layers and no head, at its best: in batches of like length."""
    lm = load_language_model()
    waiting = sorted(lm.tokenizer(list(sentences))["input_ids"], key=len, reverse=True)
    while waiting:
        size = max(1, _BATCH_TOKENS // len(waiting[0]))
        batch, waiting = lm.tokenizer.pad({"input_ids": waiting[:size]}, return_tensors="pt"), waiting[size:]
        with torch.inference_mode():
            lm.network.base_model(**batch.to(lm.network.device)).last_hidden_state.cpu()


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and processor seconds."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def compare(what: str, times: tuple[float, float], base: tuple[float, float], unit: str) -> None:
    report(what, times[0])
    report("  by the clock", times[0] / base[0], unit)
    report("  by processor time", times[1] / base[1], unit)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["RELSIM_HOME"] = home
        whole = read_path(public_data() / "conll04").dataset
        documents = [document for document in whole.documents if document.part != "test"]
        documents = documents if "--full" in sys.argv else documents[:200]
        dataset = derive(replace(whole, documents=tuple(documents)))
        sentences = [document.text for document in documents]
        plain_pass(sentences[:5])
        one_pass = timed(lambda: plain_pass(sentences))
        report(f"One plain pass over {len(sentences):,} sentences", one_pass[0])
        models = []
        compare(
            "Training, with its held-out measurement", timed(lambda: models.append(train(dataset))), one_pass, "passes"
        )
        extractor = extractor_of(models[0])

        def extraction(texts: Sequence[str], what: str) -> tuple[float, float]:
            source, sizes = Path(home, "in.jsonl"), []
            source.write_text("\n".join(json.dumps({"text": text}) for text in texts))

            def watch(stage: str, done: int, total: int) -> None:
                sizes.append(psutil.Process().memory_info().rss)

            times = timed(lambda: extract_files(extractor, [source], Path(home, "out.jsonl"), progress=watch))
            report(f"Memory while extracting from {what}", max(sizes) / 1e6, "MB")
            return times

        tenth, all_of_it = extraction(sentences[::10], "a tenth of the text"), extraction(sentences, "all of it")
        compare("Extraction, from file to file", all_of_it, one_pass, "passes")
        compare("The same, against a tenth of the text", all_of_it, tenth, "times")
        crowded = " ".join(["John Smith of Boston,"] * 50) + " spoke."
        report("A sentence with about 100 mentions", extraction([crowded], "a crowded sentence")[0])
        report("  mentions found in it", len(json.loads(Path(home, "out.jsonl").read_text())["mentions"]), "")


if __name__ == "__main__":
    main()
