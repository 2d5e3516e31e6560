"""Coverage and SemEval-2007 accuracy with the model, the corpus and both.

Accuracy is Nakov and Kozareva's: one neighbour, weights tuned by leave-one-out, averaged over the seven relations.
`--priors` shows, from the training part alone, how the weight of the model in `both` was chosen.
"""

import argparse

import numpy as np

from benchmarks._shared import public_data
from relsim_core.data.dataset import Dataset
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.coverage import coverage
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.measures import DEFAULT_MEASURE, MEASURES
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.workspace.loading import load_dataset


def compare(dataset: Dataset, sources: dict[str, Source]) -> None:
    pairs = dataset.pairs
    print(f"{'':<24}{'coverage':^24}{DEFAULT_MEASURE:^24}{'seven measures':^16}")
    print(f"{'':<24}{'hyper':>8}{'co-hyp':>8}{'pairs':>8}{'train':>12}{'test':>12}{'train':>8}{'test':>8}")
    for title, source in sources.items():
        covered = coverage(source.evidence(pairs), pairs)
        scores = {}
        for measure in MEASURES:
            fitted = [(Neighbours(source, measure).fit(task.train), task) for task in dataset.tasks]
            scores[measure] = np.mean([(one.rescore(), one.rescore(task.test)) for one, task in fitted], axis=0)
        default, mean = scores[DEFAULT_MEASURE], np.mean(list(scores.values()), axis=0)
        print(
            f"{title:<24}{covered.hypernyms:>8.1f}{covered.cohyponyms:>8.1f}{covered.paraphrases:>8.1f}"
            f"{default[0]:>12.1f}{default[1]:>12.1f}{mean[0]:>8.1f}{mean[1]:>8.1f}",
            flush=True,
        )


def sweep(dataset: Dataset, model: Source, corpora: dict[str, CorpusSource]) -> None:
    """The grid's mean is the steadier figure, since its best point is picked on the same examples."""
    print(f"{'leave-one-out':<24}{'prior':>8}{'best weights':>14}{'whole grid':>12}")
    for title, corpus in corpora.items():
        for prior in (3, 10, 30, 100, 300, 1000, 1e9):
            source = CombinedSource(model, corpus, prior)
            grids = [
                Neighbours(source, measure).fit(task.train).grid_scores()
                for measure in MEASURES
                for task in dataset.tasks
            ]
            print(
                f"{title:<24}{prior:>8g}{np.max(grids, axis=1).mean():>14.2f}{np.mean(grids):>12.2f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--priors", action="store_true")
    data = public_data()
    dataset, model = load_dataset(str(data / "semeval2007")), MaskedSource()
    paths = (str(data / "corpus"),)
    corpora = {
        "corpus": CorpusSource(paths),
        "corpus, more patterns": CorpusSource(paths, more_patterns=True),
    }
    for corpus in corpora.values():
        corpus.evidence(dataset.pairs)
    if parser.parse_args().priors:
        sweep(dataset, model, corpora)
    else:
        both = {title.replace("corpus", "both"): CombinedSource(model, c) for title, c in corpora.items()}
        compare(dataset, {"model": model, **corpora, **both})


if __name__ == "__main__":
    main()
