"""Reads gates, checks a run against them, and drafts them from a run."""
