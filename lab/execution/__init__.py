"""Runs a plan over HTTP."""
