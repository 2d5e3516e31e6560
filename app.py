import streamlit as st

from relsim_core.ui import server
from relsim_core.ui.frame import show_page

# `streamlit run` imports this file once to find the server, then runs it for each view of the first page.
if __name__ == "__main__":
    show_page("Home")
else:
    app = st.App(__file__, middleware=server.middleware(), routes=server.ROUTES, lifespan=server.start)
