"""Tries changes to a profile on a suite, and proposes some."""
