"""Starts an outside engine. Each kind imports only what it needs."""

from collections.abc import Sequence

from lab.engines.base import Foreign
from lab.engines.declared import Declared, Kind
from lab.model.tool import DescribedTool


def start_engine(declared: Declared, tools: Sequence[DescribedTool]) -> Foreign:
    if declared.kind is Kind.PYTHON:
        from lab.engines.function import FunctionEngine

        return FunctionEngine(declared, tools)
    if declared.kind is Kind.URL:
        from lab.engines.endpoint import EndpointEngine

        return EndpointEngine(declared, tools)
    from lab.engines.graph import GraphEngine

    return GraphEngine(declared, tools)
