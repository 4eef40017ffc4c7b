"""The page Trimming."""
