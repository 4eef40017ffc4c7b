"""The check that every URL from an operator passes first."""

import re
from urllib.parse import urlsplit


def is_http_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = parts.port != 0 and bool((parts.hostname or "").encode("idna"))
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not re.search(r"[\s\x00-\x1f\x7f]", url)
