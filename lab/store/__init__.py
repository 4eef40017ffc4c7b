"""The history: all SQL, and the numbered migrations."""
