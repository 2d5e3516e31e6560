from relsim_core.ui.data.page import draw
from relsim_core.ui.frame import show_page

show_page("Data", draw)
