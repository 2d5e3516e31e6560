from relsim_core.ui.frame import show_page
from relsim_core.ui.tune import draw

show_page("Tune", draw)
