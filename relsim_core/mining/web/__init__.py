"""Evidence from a sample of web snippets, for one pair at a time."""

from relsim_core.mining.web.source import WebSource

__all__ = ["WebSource"]
