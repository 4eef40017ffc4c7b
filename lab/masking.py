"""Masks recognisable credentials, so that they reach neither the store nor a log."""

import re
from typing import Any

from lab.limits import CASE_NESTING, CASE_VALUES, Budget

MASK = "[masked]"

_CREDENTIAL = re.compile(
    r"""
      -----BEGIN[A-Z ]*PRIVATE[ ]KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|\Z)
    | (?P<header>(?i:authorization)["']?\s*[:=]\s*["']?(?i:bearer|basic|token)\s+)[\w.~+/=-]{6,}
    | (?P<line>\b(?i:x-api-key|x-auth-token)["']?\s*:\s*["']?)(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{6,}
    | (?P<cookie>\b(?i:cookie):[ ]*)[\w.-]{1,100}=[^\s;]+(?:;[ ]*[\w.-]{1,100}=[^\s;]+)*
    # Without its header, a digit tells a token from prose such as "bearer authentication".
    | (?P<scheme>\b(?i:bearer)\s+)(?=[\w.~+/=-]*\d)[\w.~+/=-]{10,}
    | (?P<user>://[^\s/:@]{1,100}:)[^\s/@]{1,200}(?=@)
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    | \bsk-(?=[\w-]{0,200}[\dA-Z]|[a-z]{20})[\w-]{20,}
    | \b[sr]k_(?:live|test)_\w{16,}
    | \b(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_)(?=[\w-]{0,200}[\dA-Z]|[a-z]{20})[\w-]{20,}
    | \bxox[abeprs]-[\w-]{10,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
    | \bAIza[\w-]{35}
    """,
    re.VERBOSE | re.DOTALL,
)
# Each of those holds one of these, in lower case. Most texts hold none, and that is far quicker to find out.
_SIGNS = re.compile(
    "-----begin|author|x-ap|x-auth|cookie|bearer|://|eyj|sk-|k_live|k_test|gh[pousr]_|_pat_|glpat|hf_|npm_|xox|a[ks]ia|aiza"
)

_SECRET_KEY = re.compile(
    r"(?i)(?:proxy-)?authorization|(?:set-)?cookie|(?:x-)?(?:api[-_]?key|(?:auth|access)[-_]?token)"
)


def mask_credentials(text: str) -> str:
    if text.isascii() and not _SIGNS.search(text.lower()):
        return text
    return _CREDENTIAL.sub(lambda found: (found[found.lastgroup] if found.lastgroup else "") + MASK, text)


def as_name(text: str) -> str:
    """A label or name as it is stored. A file name or argument may hold bytes that are no text."""
    return mask_credentials(text.strip().encode(errors="replace").decode())


def mask_value(value: Any, where: str = "") -> Any:
    """Also masks what stands under the name of an auth header."""
    values = Budget(CASE_VALUES, where)

    def walk(node: Any, key: str, depth: int) -> Any:
        values.spend(1)
        CASE_NESTING.check(depth, where)
        if isinstance(node, dict):
            pair = (
                {"value": node["name"]} if isinstance(node.get("name"), str) else {}
            )  # {"name": "Cookie", "value": …}
            return {mask_credentials(k): walk(child, str(pair.get(k, k)), depth + 1) for k, child in node.items()}
        if isinstance(node, list | tuple):
            return type(node)(walk(child, key, depth + 1) for child in node)
        if isinstance(node, str):
            return MASK if _SECRET_KEY.fullmatch(key) else mask_credentials(node)
        return node

    return walk(value, "", 0)
