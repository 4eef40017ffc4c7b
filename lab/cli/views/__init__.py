"""What the commands print: a summary for people, and a document for `--json`.

Scripts rely on the documents' keys: add to them, and never rename or remove one.
"""
