"""How the dashboard does with a year of history."""
