"""The `hybrid` engine: the lexical signals, and `semantic` from embeddings."""
