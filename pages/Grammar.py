from relsim_core.ui.frame import show_page
from relsim_core.ui.grammar.page import draw

show_page("Grammar", draw)
