"""Content hashes."""

import hashlib
import json


def content_hash(value: object) -> str:
    """The same for equal JSON values, whatever the order of their keys."""
    return text_hash(json.dumps(value, sort_keys=True, separators=(",", ":")))


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
