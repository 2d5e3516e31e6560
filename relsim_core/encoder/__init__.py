"""The language model: loading, checking, batching, hidden states and their cache."""
