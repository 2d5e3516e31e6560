from relsim_core.ui.frame import show_page
from relsim_core.ui.tune.page import draw

show_page("Tune", draw)
