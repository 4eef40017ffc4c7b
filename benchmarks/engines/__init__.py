"""Measures the built-in engines beside the installed peers: `python -m benchmarks.engines FOLDER`."""
