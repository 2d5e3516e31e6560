from relsim_core.ui.frame import show_page
from relsim_core.ui.results import draw

show_page("Results", draw)
