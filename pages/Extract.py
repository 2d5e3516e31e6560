from relsim_core.ui.frame import show_page

show_page("Extract")
