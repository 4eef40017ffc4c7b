"""The parts of the page "Suites and catalog"."""
