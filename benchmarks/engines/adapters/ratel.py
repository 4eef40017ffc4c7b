"""ratel-ai's default, BM25. It exports telemetry only after `configure_telemetry`, which is never called."""

import asyncio
import json
from pathlib import Path
from typing import Any

from ratel_ai import Tool, ToolRegistry

from benchmarks.engines.adapters.texts import read_tools
from benchmarks.engines.contenders import TOP_K, Search
from benchmarks.engines.tool_lists import listed_tools


def _definitions(path: Path) -> list[dict[str, Any]]:
    """A list's own schemas. It reads no specs, so there it gets the inputs that the lab reads."""
    return listed_tools(json.loads(path.read_bytes())) or [
        {
            "name": tool.name,
            "description": tool.text,
            "inputSchema": {"properties": {field.name: {"description": field.description} for field in tool.consumes}},
        }
        for tool in read_tools(path)
    ]


def build(path: Path) -> Search:
    registry = ToolRegistry()
    tools = [
        Tool(tool["name"], tool["name"], tool["description"], tool["inputSchema"], tool.get("outputSchema") or {})
        for tool in _definitions(path)
    ]

    async def register() -> None:
        await registry.register(tools)

    asyncio.run(register())
    return lambda query: [hit.tool_id for hit in registry.search(query, TOP_K)]
