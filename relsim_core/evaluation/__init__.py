"""Scores, significance, error analysis and the papers' tables."""
