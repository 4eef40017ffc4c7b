"""Runs a suite, classifies its misses, measures it and compares runs."""
