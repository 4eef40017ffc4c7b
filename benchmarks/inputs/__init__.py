"""How time and memory grow with each kind of input. See __main__.py."""
