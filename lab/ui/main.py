"""What every page shares: the navigation, the look, errors, and noticing new runs."""

import gc
import sys
from pathlib import Path

import streamlit as st

from lab.errors import LabError
from lab.ui import login, markup, waiting
from lab.ui.address import Page
from lab.ui.session import admission, current_store
from lab.workflows.jobs import right_of_way

_HERE = Path(__file__).parent
_WATCH_SECONDS = 2

# A page waits this long for a run in the background at each of its many small turns. The default is five times more.
sys.setswitchinterval(0.001)
gc.set_threshold(20_000, 5, 5)  # catalogs and runs are many lasting objects


def main() -> None:
    st.set_page_config(page_icon=":material/science:", layout="wide")
    st.logo((_HERE / "logo.svg").read_text(encoding="utf-8"), size="large")
    st.html(_HERE / "style.css")
    page = st.navigation([page.entry() for page in Page], position="top")
    st.set_page_config(page_title=f"{page.title} · Tool Quality Lab")
    waiting.note_page(page.title)
    stamp = None
    try:
        if not login.let_in(admission()):
            return
        stamp = current_store().stamp()
        markup.show_deferred()
        with right_of_way():
            page.run()
    except LabError as error:
        markup.error(error)
        if st.query_params and st.button("Open this page afresh"):
            st.query_params.clear()
            st.rerun()
    if stamp:
        _watch_store(stamp)


@st.fragment(run_every=_WATCH_SECONDS)
def _watch_store(stamp: tuple[int, int]) -> None:
    """A run from the command line appears without a reload."""
    if current_store().stamp() != stamp:
        st.rerun()
