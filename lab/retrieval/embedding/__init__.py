"""Texts to vectors, on ONNX Runtime. Only this package imports the `semantic` extra, and only when it is used."""
