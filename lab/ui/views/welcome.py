"""What a page shows while the store has no run."""

import streamlit as st

from lab.ui.address import Page
from lab.ui.session import current_store
from lab.workflows.demo import load_demo


def show() -> None:
    st.title("See which tools your agent misses, and why")
    st.write(
        "The lab runs a suite of queries against a catalog of tools. It charts how often the right tool is retrieved, "
        "explains each miss, and shows what a change fixed and broke. This store has no runs yet."
    )
    demo, own = st.columns(2)
    with demo.card("Look around first", icon=":material/science:"):
        st.write("A shop's API and suites in its workers' words, really run from a plain baseline to a tuned profile.")
        if st.button("Load the demo", type="primary"):
            bar = st.progress(0.0, "Running the demo")
            load_demo(current_store(), lambda done, total: bar.progress(done / total, f"Run {done} of {total} is done"))
            Page.OVERVIEW.open()
    with own.card("Measure your tools", icon=":material/upload_file:"):
        st.write("An OpenAPI or Swagger spec, or an MCP, OpenAI or Anthropic tool list, and a file of queries.")
        if st.button("Bring your own files"):
            Page.INPUTS.open(tab="upload")
    st.write("Or start on the command line. The run appears here as soon as it is stored.")
    st.code("toollab run suite.jsonl --catalog openapi.yaml", language="bash")
