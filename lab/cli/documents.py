"""What `--json` prints. Scripts rely on these keys: add to them, and never rename or remove one."""

from dataclasses import asdict

from lab.evaluation.comparison import Comparison
from lab.model.kinds import RunKind
from lab.model.outcome import CaseResult
from lab.model.run import Run, RunReport
from lab.model.signoff import SignOff
from lab.model.tool import DescribedTool
from lab.reports.documents import Document, against, run, signoff, verdict
from lab.workflows.inspecting import CatalogReport
from lab.workflows.planning import PlanResult
from lab.workflows.searching import SearchResult

__all__ = ["catalog", "comparison", "plan", "report", "run", "runs", "search", "signoff", "signoffs", "verdict"]


def catalog(report: CatalogReport) -> Document:
    faults = [f"{issue.tool}: {issue.problem}." for issue in report.description_issues]
    return {"name": report.name, "tools": [_tool(tool) for tool in report.tools], "issues": [*report.warnings, *faults]}


def search(result: SearchResult) -> Document:
    return {
        "candidates": [
            {
                "name": c.name,
                "score": c.score,
                "score_breakdown": c.score_breakdown,
                "brought_by": c.brought_by,
                "matched": c.matched,
            }
            for c in result.candidates
        ],
        "target_selector": asdict(result.selection),
        "tokens": result.tokens,
        "warnings": result.warnings,
    }


def plan(result: PlanResult) -> Document:
    return {"target": result.target, **asdict(result.plan), "warnings": result.warnings}


def runs(stored: list[Run]) -> list[Document]:
    return [run(each) for each in stored]


def signoffs(records: list[SignOff]) -> list[Document]:
    return [signoff(record) for record in records]


def report(shown: RunReport) -> Document:
    return run(shown.run) | {"cases": [_case(case) for case in shown.cases]}


def comparison(compared: Comparison) -> Document:
    return {
        "comparable": compared.comparable,
        "differences": compared.differences,
        "baseline": run(compared.baseline),
        "comparisons": [against(compared.baseline, each) for each in compared.comparisons],
    }


def _tool(described: DescribedTool) -> Document:
    tool = described.tool
    return {
        "name": tool.name,
        "source": tool.source,
        "description": tool.text,
        "method": tool.method,
        "path": tool.path,
        **asdict(described.metadata),
        "consumes": [
            {"name": f.name, "location": f.location, "required": f.required, "type": f.type} for f in tool.consumes
        ],
        "produces": [
            {"name": f.name, "location": f.location, "required": f.required, "type": f.type, "parent": f.parent}
            for f in tool.produces
        ],
        "tokens": tool.tokens,
    }


def _case(result: CaseResult) -> Document:
    row, evidence = result.row, result.evidence
    of_its_kind: dict[RunKind, Document] = {
        RunKind.REPLAY: {"hidden": list(evidence.hidden), "token_saving": row.token_saving},
        RunKind.AB: {"input_tokens": row.input_tokens, "output_tokens": row.output_tokens, "cost": row.cost},
    }
    return {
        "id": row.id,
        "query": row.query,
        "expected_target": row.expected_target,
        "mode": evidence.case.mode,
        "tags": row.tags,
        "status": row.status,
        "miss_category": row.miss_category,
        "cause": row.cause or None,
        "look_first": evidence.look_first or None,
        "expected_rank": row.expected_rank,
        "top_k": row.top_k,
        "tokens": row.tokens,
        "candidates": [asdict(candidate) for candidate in result.candidates],
        "target_selector": evidence.selection and asdict(evidence.selection),
        "latency_ms": row.latency_ms,
        "model_remark": evidence.model_remark or None,
        "plan": evidence.plan and asdict(evidence.plan),
        "execution": evidence.execution and asdict(evidence.execution),
    } | of_its_kind.get(row.kind, {})
