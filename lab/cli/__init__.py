"""The `toollab` command. It parses, calls one use case and shows the result."""

import sys

from lab.errors import LabError

BAD_INPUT = 2


def main() -> None:
    from lab.cli.commands import app
    from lab.cli.output import tell

    try:
        app(prog_name="toollab")
    except LabError as error:
        tell("Error", str(error))
        sys.exit(BAD_INPUT)
