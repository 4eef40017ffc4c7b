"""The parts of the page "Sign-off"."""
