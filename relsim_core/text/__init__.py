"""English text: sentences, tokens, tags, chunks and lemmas."""
