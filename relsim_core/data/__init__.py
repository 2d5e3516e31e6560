"""Examples, tasks and datasets, and the files they come from."""
