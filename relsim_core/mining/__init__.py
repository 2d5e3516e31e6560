"""Evidence about nouns and noun pairs: hypernyms, co-hyponyms and paraphrases."""
