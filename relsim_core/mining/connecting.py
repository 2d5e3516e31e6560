"""The words that connect two nouns in their own sentence."""

SEEN = " (seen)"
"""Ends a paraphrase that stands in the sentence, as against one that the model expects there."""
