"""Trials on a real agent: one set of tasks, run in two or more arms."""
