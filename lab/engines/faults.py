"""Words an exception from code that is not the lab's, fit to be stored."""

import os
import re

from lab.catalog.live.redaction import Secrets
from lab.errors import CaseError
from lab.masking import MASK, as_name

_LONGEST = 500
_QUERY_OF_A_URL = re.compile(r"(?<=[\w/]\?)[\w.%\[\]-]+=[^\s'\"]*")


def describe_error(error: BaseException) -> str:
    """An HTTP library quotes the whole URL, and a key may stand in it."""
    told = str(error) if isinstance(error, CaseError) else f"{type(error).__name__} was raised: {error}"
    return as_name(_QUERY_OF_A_URL.sub(MASK, Secrets.among(os.environ).removed_from(told)[: 20 * _LONGEST]))[:_LONGEST]
