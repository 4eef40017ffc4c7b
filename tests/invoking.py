"""The `toollab` command in this process, where it starts far sooner than in its own."""

import io
import subprocess
from unittest.mock import patch

from lab.cli import main


def invoke(*arguments, given=""):
    """Gives the exit status and both streams, as `subprocess.run` does."""
    command, out, err, status = ["toollab", *map(str, arguments)], _stream(), _stream(), 0
    with (
        patch.multiple("sys", argv=command, stdin=_stream(given), stdout=out, stderr=err),
        patch("signal.signal"),  # a run ignores Ctrl-C once it is done
    ):
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
    return subprocess.CompletedProcess(command, status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def _stream(text=""):
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", write_through=True)
