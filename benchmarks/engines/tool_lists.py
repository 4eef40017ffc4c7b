"""A tool list's own definitions, without the lab's reader."""

from typing import Any


def listed_tools(document: Any) -> list[dict[str, Any]]:
    """In MCP's form. A spec has none."""
    entries = document.get("result", document).get("tools", []) if isinstance(document, dict) else document
    return [_as_mcp(entry.get("function", entry)) for entry in entries]


def _as_mcp(tool: dict[str, Any]) -> dict[str, Any]:
    inputs = tool.get("inputSchema") or tool.get("input_schema") or tool.get("parameters") or {}
    rest = {key: value for key, value in tool.items() if key not in ("input_schema", "parameters")}
    return rest | {"description": tool.get("description") or "", "inputSchema": inputs}
