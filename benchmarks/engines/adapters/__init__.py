"""Each contender as a function from a catalog's path to a search. A module imports only what its contender needs."""
