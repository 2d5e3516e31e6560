from relsim_core.ui.frame import show_page
from relsim_core.ui.grammar import draw

show_page("Grammar", draw)
