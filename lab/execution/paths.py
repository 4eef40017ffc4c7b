"""Keeps the path of a URL below a base path."""

import re
from urllib.parse import unquote


def climbs(path: str) -> bool:
    """Whether any server could read a dot segment in it. Some decode twice, take `\\` for `/`, or drop `;x`."""
    while (decoded := unquote(path)) != path:
        path = decoded
    return any(re.split("[;?#\0]", segment)[0].strip() in (".", "..") for segment in re.split(r"[/\\]", path))


def is_below(path: str, base: str) -> bool:
    return not climbs(path) and f"{path}/".startswith(f"{base}/")
