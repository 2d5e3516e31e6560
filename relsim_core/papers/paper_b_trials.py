"""The former name of `jamison_trials`."""

from relsim_core.papers.jamison_trials import (
    EXPERIMENT_1,
    EXPERIMENT_2,
    Cluster,
    Run,
    Trial,
    describe_clusters,
    run_trial,
)

__all__ = ["EXPERIMENT_1", "EXPERIMENT_2", "Cluster", "Run", "Trial", "describe_clusters", "run_trial"]
