"""What `--json` prints. Scripts rely on these keys: add to them, and never rename or remove one."""

from dataclasses import asdict
from typing import Any

from lab.evaluation.comparison import Comparison, RunComparison
from lab.evaluation.metrics import change
from lab.model.outcome import CaseResult
from lab.model.run import InputVersion, Run, RunReport
from lab.model.tool import DescribedTool
from lab.workflows.inspecting import CatalogReport
from lab.workflows.searching import SearchResult

Document = dict[str, Any]


def catalog(report: CatalogReport) -> Document:
    faults = [f"{issue.tool}: {issue.problem}." for issue in report.description_issues]
    return {"name": report.name, "tools": [_tool(tool) for tool in report.tools], "issues": [*report.warnings, *faults]}


def search(result: SearchResult) -> Document:
    return {
        "candidates": [
            {"name": c.name, "score": c.score, "score_breakdown": c.score_breakdown, "matched": c.matched}
            for c in result.candidates
        ],
        "target_selector": asdict(result.selection),
        "tokens": result.tokens,
        "warnings": result.warnings,
    }


def run(stored: Run) -> Document:
    setup = stored.setup
    versions = {"suite": stored.suite, "catalog": stored.catalog, "profile": stored.profile}
    return {
        "run_id": stored.run_id,
        "label": stored.label,
        "suite": stored.suite.name,
        "kind": stored.kind,
        "is_demo": stored.is_demo,
        "created_at": stored.created_at.isoformat(timespec="seconds"),
        "engine": setup.engine,
        "top_k": max(setup.top_k_range),
        "inputs": {kind: version and _version(version) for kind, version in versions.items()},
        "lab_version": setup.lab_version,
        "git_commit": setup.git_commit,
        "provider": setup.provider,
        "model": setup.model,
        "token_method": setup.token_method,
        "metrics": stored.metrics,
        "warnings": stored.warnings,
    }


def runs(stored: list[Run]) -> list[Document]:
    return [run(each) for each in stored]


def report(shown: RunReport) -> Document:
    return run(shown.run) | {"cases": [_case(case) for case in shown.cases]}


def comparison(compared: Comparison) -> Document:
    return {
        "comparable": compared.comparable,
        "differences": compared.differences,
        "baseline": run(compared.baseline),
        "comparisons": [_against(compared.baseline, each) for each in compared.comparisons],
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


def _version(version: InputVersion) -> Document:
    return {"name": version.name, "version": version.version, "content_hash": version.content_hash}


def _case(result: CaseResult) -> Document:
    row, evidence = result.row, result.evidence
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
        "plan": None,
    }


def _against(baseline: Run, compared: RunComparison) -> Document:
    metrics = compared.run.metrics
    return {
        "run_id": compared.run.run_id,
        "label": compared.run.label,
        "comparable": not compared.differences,
        "shared_case_count": len(compared.cases),
        "fixed": compared.fixed,
        "broken": compared.broken,
        "gained_rank_1": compared.gained_rank_1,
        "lost_rank_1": compared.lost_rank_1,
        "changed_tools": compared.changed_tools.names,
        "metrics": metrics,
        "changes": {key: change(baseline.metrics, metrics, key) for key in metrics},
    }
