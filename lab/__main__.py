"""`python -m lab` is `toollab`."""

from lab.cli import main

main()
