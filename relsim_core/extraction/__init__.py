"""From raw text to relations: find mentions, classify their pairs, and run over a corpus."""
