"""What users store: datasets, the log of annotations, settings and runs."""
