"""Streamlit runs each of these files as a page."""
