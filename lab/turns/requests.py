"""What a provider's request says about its conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lab.errors import LabError
from lab.model.conversation import Turn
from lab.turns.messages import as_items, names_in, part, read_turns

_FORMATS = "Give the body of an OpenAI Chat Completions or Responses request, or of an Anthropic Messages request."
_HISTORY_ELSEWHERE = ("previous_response_id", "conversation")
_OPAQUE_ITEMS = ("item_reference", "compaction")


@dataclass(frozen=True, slots=True)
class Request:
    tools_key: str  # `tools`, or the older `functions`
    tools: Sequence[Any]
    turns: list[Turn]
    named: list[str]  # by `tool_choice`
    hides_history: bool  # the provider holds earlier turns, so any tool may be in use


def read_request(body: Any) -> Request:
    if not isinstance(body, Mapping):
        raise LabError(f"The request must be an object, not {type(body).__name__}.", _FORMATS)
    is_continued = any(body.get(key) for key in _HISTORY_ELSEWHERE)
    key = next((key for key in ("messages", "input") if key in body and _is_given(body[key])), None)
    if key is None and not (is_continued or body.get("prompt")):
        raise LabError("The request has neither 'messages' nor 'input'.", _FORMATS)
    messages = body[key] if key else []
    if key == "messages":
        as_items(messages, "The request's 'messages'")
    tools_key = "functions" if body.get("functions") and not body.get("tools") else "tools"
    return Request(
        tools_key,
        as_items(body.get(tools_key) or [], f"The request's {tools_key!r}"),
        read_turns(messages, f"The request's {key!r}"),
        list(names_in([body.get("tool_choice"), body.get("function_call")])),
        is_continued or key is None or (isinstance(messages, list | tuple) and any(map(_is_opaque, messages))),
    )


def _is_given(value: Any) -> bool:
    """The SDKs' markers for an omitted argument are false."""
    return bool(value) or isinstance(value, str | list | tuple)


def _is_opaque(item: Any) -> bool:
    """A reference to an item may leave out its type."""
    return part(item, "type") in _OPAQUE_ITEMS or not (part(item, "type") or part(item, "role"))
