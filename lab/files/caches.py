"""Where the lab keeps what it can make again: vectors, and the replies of models."""

import os
import sys
from pathlib import Path

CACHE_VARIABLE = "TOOLLAB_CACHE"


def cache_folder() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        folder = chosen
    elif sys.platform == "win32":
        folder = f"{os.environ.get('LOCALAPPDATA') or '~/AppData/Local'}/toollab"
    else:
        usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        folder = f"{os.environ.get('XDG_CACHE_HOME') or usual}/toollab"
    return Path(os.path.expanduser(folder))  # noqa: PTH111 - pathlib's raises for a user with no home
