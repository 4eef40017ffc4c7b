"""Reads traces, and finds what their successes have in common."""
