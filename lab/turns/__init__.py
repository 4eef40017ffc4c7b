"""Trims the tools of a provider's request. An agent imports this on its hot path, so it stays light."""
