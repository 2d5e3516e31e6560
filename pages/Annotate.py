from relsim_core.ui.annotate.page import draw
from relsim_core.ui.frame import show_page

show_page("Annotate", draw)
