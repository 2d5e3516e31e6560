"""Others' published scores on the benchmarks, for showing beside ours."""

from collections.abc import Sequence

_BY_BENCHMARK_AND_METRIC = {
    ("semeval2007", "accuracy"): (
        ("Nakov & Kozareva, mean of seven measures", 69.3),
        ("Nakov & Kozareva, best measure", 71.3),
        ("Task winner, with gold WordNet senses", 76.3),
    ),
    ("semeval2010", "macro-F1 without Other"): (
        ("Jamison", 66.42),
        ("Task winner", 82.2),
        ("R-BERT, fine-tuned", 89.25),
    ),
}


def published_scores(benchmark: str | None, method: str, metric: str) -> Sequence[tuple[str, float]]:
    """Those that compare with a score by this method and metric: only the official ones on the test part do."""
    return _BY_BENCHMARK_AND_METRIC.get((benchmark or "", metric), ()) if method == "test" else ()
