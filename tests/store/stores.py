"""Stores in a known state."""

import hashlib
import lzma
from functools import cache
from pathlib import Path

from lab.store.connection import connect

FORMATS = Path(__file__).with_name("formats")


@cache
def _released(version):
    return lzma.decompress((FORMATS / f"{version}.duckdb.xz").read_bytes())


def release(store, version=5):
    """Makes it the store that a release wrote in that format."""
    store.path.write_bytes(_released(version))
    return _released(version)


def leave_in_log(store):
    """A committed note, as a process leaves it that is killed before its checkpoint."""
    with connect(store.path) as db:
        db.execute("PRAGMA disable_checkpoint_on_shutdown")
        db.execute("INSERT INTO profile_notes VALUES ('tuned', 99, 'only in the log', '', NULL)")


def files_beside(store):
    files = (file for file in store.path.parent.iterdir() if file.is_file())
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
