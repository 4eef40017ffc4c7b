"""Settles on one tool among the candidates."""
