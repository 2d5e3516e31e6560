"""RelSim: classify and explain semantic relations between nominals."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `relsim --help` does not wait for scikit-learn.
_HOMES = {
    "load_dataset": "workspace.loading",
    "Example": "data.dataset",
    "Metric": "data.metric",
    "parse_tagged": "data.markup",
    "inspect": "mining.inspection",
    "MaskedSource": "mining.masked",
    "CorpusSource": "mining.corpus",
    "CombinedSource": "mining.combined",
    "Neighbours": "models.neighbours.system",
    "Weights": "models.neighbours.weights",
    "Kernel": "models.kernel.system",
    "MaxEnt": "models.maxent.system",
    "evaluate": "evaluation.summary",
    "RelSimError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
