"""One colour for each role on every page, from the Okabe-Ito palette, which the colour-blind can tell apart."""

from relsim_core.mining.evidence import CHANNELS

ROLE_COLOURS = {"modifier": "#2b8fd0", "head": "#e69f00", "relation": "#009e73", "context": "#cc79a7"}
CHANNEL_COLOURS = ("#2b8fd0", "#8ecbf0", "#e69f00", "#f3d083", "#009e73", "#cc79a7")
CHANNEL_TITLES = (*(channel.title for channel in CHANNELS), "context")
RIGHT, WRONG, NEUTRAL = "#6366f1", "#d55e00", "#8b8fa3"
# Paul Tol's muted scheme, for labels; its darkest is lightened to show on a dark page.
LABEL_COLOURS = (
    "#6655cc",
    "#cc6677",
    "#117733",
    "#ddcc77",
    "#88ccee",
    "#aa4499",
    "#44aa99",
    "#999933",
    "#882255",
    "#999",
)
