"""Lets a language model choose among candidates, through an OpenAI-compatible endpoint."""
