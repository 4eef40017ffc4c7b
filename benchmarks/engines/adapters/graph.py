"""graph-tool-call's two searches. It is given parsed JSON, since it would fetch a string that looks like a URL."""

import json
from pathlib import Path
from typing import Any

from graph_tool_call import ToolGraph
from graph_tool_call.core.dict_graph import DictGraph
from graph_tool_call.core.tool import ToolSchema
from graph_tool_call.graphify import build_openapi_collection_artifact, retrieve_graphify

from benchmarks.engines.contenders import TOP_K, Search
from benchmarks.engines.tool_lists import listed_tools


def _read(path: Path) -> tuple[Any, dict[str, str]]:
    """Also each operation's route, since it may name an operation otherwise than the lab."""
    document = json.loads(path.read_bytes())
    if tools := listed_tools(document):
        graph = ToolGraph()
        graph.ingest_mcp_tools(tools)
        return graph, {}
    artifact = build_openapi_collection_artifact(document)
    # As `ToolGraph.load` ends, but without charging it for writing and reading a file.
    graph = ToolGraph(graph=DictGraph.from_dict(artifact["graph"]))
    graph._tools = {name: ToolSchema(**tool) for name, tool in artifact["tools"].items()}
    return graph, {name: f"{t.metadata['method'].upper()} {t.metadata['path']}" for name, t in graph.tools.items()}


def graphify(path: Path) -> Search:
    graph, routes = _read(path)
    return lambda query: [
        routes.get(found["name"], found["name"]) for found in retrieve_graphify(graph, query, top_k=TOP_K)["results"]
    ]


def tool_graph(path: Path) -> Search:
    graph, routes = _read(path)
    return lambda query: [routes.get(tool.name, tool.name) for tool in graph.retrieve(query, top_k=TOP_K)]
