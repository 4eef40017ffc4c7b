"""Reads catalogs and derives what each tool does."""
