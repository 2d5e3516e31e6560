"""Where the manual of release 0.2.0 imports `load_dataset` from."""

from relsim_core.workspace.loading import load_dataset

__all__ = ["load_dataset"]
