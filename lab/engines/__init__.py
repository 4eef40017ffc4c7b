"""Engines that are not the lab's: a function, an endpoint, graph-tool-call, or rankings made elsewhere."""
