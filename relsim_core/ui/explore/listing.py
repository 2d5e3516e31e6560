"""What Explore's lists have in common."""

from collections.abc import Sequence

from relsim_core.ui import url_state
from relsim_core.ui.paging import paged

HEIGHT = 240
CHARTED = 25
"""The bars in a saved chart."""
_PAGE = 25


def page_of(positions: Sequence[int], name: str) -> Sequence[int]:
    """The open page of the list called `name`. Each example starts at the first."""
    example = "-".join(url_state.get(key) for key in ("mode", "example", "typed"))
    return paged(positions, f"{name}-{example}", _PAGE)
