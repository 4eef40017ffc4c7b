"""Writes a file whole or not at all."""

import os
from pathlib import Path

from lab.errors import LabError
from lab.files.source import PathLike


def write_whole(path: PathLike, data: bytes) -> None:
    """Under another name first, so that a full disk or a kill leaves an earlier file as it was."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            Path(path).write_bytes(data)
            return
        file = Path(path).resolve()
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{file.name}.{os.getpid()}")
        try:
            draft.write_bytes(data)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LabError(f"It cannot be written ({error.strerror}).", "Choose another place.", where=str(path)) from None
