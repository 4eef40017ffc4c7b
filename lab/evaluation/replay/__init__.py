"""Replays recorded conversations through the trimmer."""
