"""Opens the files that a command or a Python caller names."""

import os
from collections.abc import Sequence

from lab.catalog.profiles import read_profile
from lab.catalog.reader import read_catalog
from lab.files.source import PathLike, SourceFile
from lab.model.profile import NO_PROFILE, Profile
from lab.model.tool import Catalog

Paths = PathLike | Sequence[PathLike]


def open_catalog(paths: Paths) -> Catalog:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    once_each = {os.path.realpath(path): path for path in listed}
    return read_catalog([SourceFile.open(path) for path in once_each.values()])


def open_profile(path: PathLike | None) -> Profile:
    return NO_PROFILE if path is None else read_profile(SourceFile.open(path))
