"""Starts the dashboard."""

import os
import socket
import subprocess
import sys
import tomllib

from lab.cli import output
from lab.errors import LabError
from lab.store.database import Store
from lab.workflows.bundled import ROOT
from lab.workflows.demo import load_demo

# Given as flags too, since a config file in the working folder or the environment would win over the lab's own.
_GUARDED_SECTIONS = ("server", "browser", "client")


def serve_dashboard(store_path: str | None, port: int, *, demo: bool) -> None:
    store = Store(store_path)
    store.check()
    _check_port(port)
    if demo:
        with output.progress("Running the demo") as on_progress:
            load_demo(store, on_progress)
    os.environ["TOOLLAB_STORE"] = str(store.path)
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), f"--server.port={port}", *_flags()]
    if os.name == "nt":  # there exec starts a second process and leaves it behind
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def _flags() -> list[str]:
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    return [
        f"--{section}.{key}={str(item).lower()}"
        for section in _GUARDED_SECTIONS
        for key, value in config[section].items()
        for item in (value if isinstance(value, list) else [value])
    ]


def _check_port(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise LabError(f"Port {port} cannot be used ({reason}).", "Choose another with --port.") from None
