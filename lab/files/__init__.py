"""Turns the bytes that users bring into text and plain values, with errors that name the place."""
