"""The dashboard. It shows what the workflows return, and holds no logic of its own."""
