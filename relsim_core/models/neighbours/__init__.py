"""The `neighbours` system, paper A's."""
