"""Lenient access to the untyped values of a spec, where anything may be null or of another type."""

from typing import Any

from lab.masking import mask_credentials


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip() if isinstance(value, str | int | float) else ""


def as_prose(value: Any) -> str:
    """Descriptions are stored, and authors paste real keys into their examples."""
    return mask_credentials(as_text(value))


def as_flag(value: Any) -> bool:
    return as_text(value).lower() in ("true", "yes")
