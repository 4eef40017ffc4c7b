"""Who is measured. Nothing heavy is imported here, so that each contender pays for its own imports alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lab.retrieval.engine import ENGINES

TOP_K = 8
LEXICAL, HYBRID = "lexical", "hybrid"

Search = Callable[[str], list[str]]  # from a query's text to the best tools, by name or route


@dataclass(frozen=True, slots=True)
class Contender:
    name: str
    label: str
    adapter: str  # `module:function` in `adapters`, which takes the catalog's path and gives a Search
    late_imports: tuple[str, ...] = ()  # what it imports on first use, which is no part of a build
    uses_model: bool = False
    is_peer: bool = True
    with_evidence: bool = False

    @property
    def key(self) -> str:
        return evidence_key(self.name) if self.with_evidence else self.name


def evidence_key(engine: str) -> str:
    return f"{engine} with evidence"


_MODEL_IMPORTS = ("huggingface_hub", "huggingface_hub.file_download", "lab.retrieval.embedding.model")
_GRAPH_IMPORTS = ("graph_tool_call.retrieval.engine", "graph_tool_call.ingest.mcp")


def _built_in(name: str) -> tuple[Contender, Contender]:
    """Twice, so that neither time gains from what the other has cached."""
    imports = ("Stemmer", ENGINES[name].partition(":")[0], *(_MODEL_IMPORTS if name == HYBRID else ()))
    plain = Contender(name, f"`{name}`", "built_in:ranking", imports, uses_model=name == HYBRID, is_peer=False)
    return plain, replace(plain, label=f"`{name}`, full evidence", adapter="built_in:evidence", with_evidence=True)


_PEERS = (
    Contender("rank-bm25", "rank-bm25", "okapi:build"),
    Contender("bm25s", "bm25s", "sparse:build"),
    Contender("ratel-ai", "ratel-ai", "ratel:build"),
    Contender("graphify", "graph-tool-call, `retrieve_graphify`", "graph:graphify", _GRAPH_IMPORTS),
    Contender("toolgraph", "graph-tool-call, `ToolGraph.retrieve`", "graph:tool_graph", _GRAPH_IMPORTS),
    Contender("minilm", "all-MiniLM-L6-v2", "dense:build", _MODEL_IMPORTS, uses_model=True),
    Contender("fusion", "bm25s and MiniLM, rank fusion", "fusion:build", _MODEL_IMPORTS, uses_model=True),
)
CONTENDERS = {c.key: c for c in (*(variant for name in ENGINES for variant in _built_in(name)), *_PEERS)}
