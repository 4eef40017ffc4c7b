"""Masks recognisable credentials, so that they reach neither the store nor a log."""

import re

MASK = "[masked]"

_CREDENTIAL = re.compile(
    r"""
      -----BEGIN[A-Z ]*PRIVATE[ ]KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|\Z)
    | (?P<header>(?i:authorization)["']?\s*[:=]\s*["']?(?i:bearer|basic|token)\s+)[\w.~+/=-]{6,}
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


def mask_credentials(text: str) -> str:
    return _CREDENTIAL.sub(lambda found: (found["header"] or found["scheme"] or found["user"] or "") + MASK, text)
