"""The Mark page: mark mentions and link them, a sentence at a time."""
