"""The `kernel` system."""
