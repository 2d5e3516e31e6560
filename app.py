from relsim_core.ui.frame import show_page
from relsim_core.ui.home import draw

show_page("Home", draw)
