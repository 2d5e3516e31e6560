"""Counts and lists, as messages give them."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Iterable[str], shown: int = 5) -> str:
    """The first few items, and how many follow."""
    listed = list(items)
    return ", ".join(listed[:shown]) + (f" and {len(listed) - shown:,} more" if len(listed) > shown else "")
