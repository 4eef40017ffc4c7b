"""The use cases that the dashboard, the command line and Python callers share."""
