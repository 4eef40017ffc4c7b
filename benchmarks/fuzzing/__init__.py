"""Feeds the readers damaged files. See __main__.py."""
