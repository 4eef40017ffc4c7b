"""What the commands print for people."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from lab.cli.output import plain, table, title
from lab.evaluation.comparison import Comparison, RunComparison
from lab.evaluation.metrics import METRICS, change, hit_rate_interval, worth_showing
from lab.model.kinds import RunKind
from lab.model.outcome import CaseResult, Status
from lab.model.ranking import Candidate, Explanation
from lab.model.run import Run, RunReport
from lab.model.signals import signal_label
from lab.reports.stages import bindings_table, events_table
from lab.selection.wording import describe_selection
from lab.text import counted
from lab.workflows.inspecting import CatalogReport
from lab.workflows.planning import PlanResult
from lab.workflows.searching import SearchResult
from lab.workflows.starting import Started

_LISTED_METRICS = ("top1_hit_rate", "topk_hit_rate", "turn_coverage", "token_saving", "resolve_rate")
_MOST_ROWS = 40


def catalog(report: CatalogReport) -> Group:
    rows = (
        (
            t.name,
            t.metadata.canonical_action,
            t.metadata.primary_resource,
            t.metadata.path_module,
            t.metadata.result_shape,
        )
        for t in report.tools
    )
    parts = [title(f"{report.name}: {counted(len(report.tools), 'tool')}")]
    parts.append(table(("Tool", "Action", "Resource", "Module", "Shape"), rows))
    if report.description_issues:
        parts.append(table(("Tool", "Needs repair"), ((i.tool, i.problem) for i in report.description_issues)))
    return Group(*parts)


def search(result: SearchResult) -> Group:
    if not result.candidates:
        return Group(plain(result.no_candidates))
    return Group(
        _candidates(list(enumerate(result.candidates, start=1)), result.ranked_by),
        plain(f"Selector: {describe_selection(result.selection)}"),
        plain(f"The candidates' definitions take about {counted(result.tokens, 'token')}."),
    )


def plan(result: PlanResult) -> Group:
    if result.target is None:
        return Group(plain("No plan: no tool matches the query."))
    bindings, gaps = bindings_table(result.plan), len(result.plan.unsatisfied_fields)
    verdict = f"It has {counted(gaps, 'unsatisfied field')}." if gaps else "Every required field is bound."
    return Group(title(" → ".join(result.plan.tools)), table(bindings.header, bindings.rows), plain(verdict))


def run(stored: Run) -> Group:
    return Group(*_summary(stored), plain(f"Its misses: toollab show {stored.run_id}"))


def started(result: Started) -> Group:
    kept = [plain(f"Kept your {', '.join(result.kept)}.")] if result.kept else []
    hint = "Put your users' queries into suite.jsonl. Then: toollab run, and toollab serve."
    return Group(title(f"Wrote {', '.join(result.written)}."), *kept, plain(hint))


def runs(stored: list[Run]) -> Group:
    if not stored:
        return Group(plain("No runs yet. Make one with: toollab run SUITE --catalog FILE"))
    metrics = [METRICS[key] for key in _LISTED_METRICS if any(key in r.metrics for r in stored)]
    rows = (
        (
            r.run_id,
            r.suite.name,
            r.title,
            f"{r.created_at:%m-%d %H:%M}",
            *(m.format(r.metrics[m.key]) if m.key in r.metrics else "" for m in metrics),
        )
        for r in stored
    )
    return Group(table(("Id", "Suite", "Run", "UTC", *(f">{metric.label}" for metric in metrics)), rows))


def report(shown: RunReport) -> Group:
    kind = shown.run.kind
    unremarkable = (Status.PASSED,) if kind is RunKind.SUITE else (Status.PASSED, Status.SKIPPED)
    rows = [case.row for case in shown.cases if case.row.status not in unremarkable]
    if not rows:
        return Group(*_summary(shown.run), plain(f"Every {kind.case_noun} passed."))
    if kind is RunKind.AB:
        return Group(*_summary(shown.run), table(("Not resolved",), ((row.id,) for row in rows)))
    cells = ((f"{row.id}\n{row.outcome_label}", f"{row.query}\n{row.cause}") for row in rows)
    hint = plain(f"One {kind.case_noun} in full: toollab show {shown.run.run_id} --case ID")
    return Group(*_summary(shown.run), table((kind.case_noun.title(), "Query and cause"), cells, lines=True), hint)


def case(shown: RunReport) -> Group:
    result = shown.cases[0]
    row, evidence = result.row, result.evidence
    if row.kind is not RunKind.SUITE:
        return Group(title(f"{row.id}: {row.outcome_label}"), *_turn_or_task(result))
    ranked: list[tuple[int | None, Candidate | Explanation]] = list(enumerate(result.candidates, start=1))
    if evidence.expected and not row.retrieved:
        ranked.append((evidence.expected.rank, evidence.expected))
    facts = {
        "Query": row.query,
        "Expected": ", ".join(evidence.case.targets),
        "Cause": row.cause,
        "Look first": evidence.look_first,
        "Model": evidence.model_remark,
        "Selector": evidence.selection and describe_selection(evidence.selection),
    }
    stages = (evidence.plan and bindings_table(evidence.plan), evidence.execution and events_table(evidence.execution))
    lines = (plain(f"{name}: {text}") for name, text in facts.items() if text)
    return Group(
        title(f"{row.id}: {row.outcome_label}"),
        *lines,
        _candidates(ranked, evidence.ranked_by),
        *(table(stage.header, stage.rows) for stage in stages if stage),
    )


def _turn_or_task(result: CaseResult) -> list[RenderableType]:
    row = result.row
    if row.kind is RunKind.AB:
        facts = {"Input tokens": row.input_tokens, "Output tokens": row.output_tokens, "Cost": row.cost}
        return [plain(f"{name}: {value:,}") for name, value in facts.items() if value is not None]
    words = {"User": row.query, "Called": row.expected_target, "Cause": row.cause}
    exposed = ((c.name, c.brought_by, f"{c.score:.3f}" if c.score else "") for c in result.candidates)
    return [
        *(plain(f"{name}: {text}") for name, text in words.items() if text),
        table(("Exposed tool", "Why", ">Score"), exposed),
    ]


def comparison(compared: Comparison) -> Group:
    titles = [each.title for each in compared.runs]
    verdict = "Comparable." if compared.comparable else "Not comparable: the figures below are for information only."
    parts = [title(verdict), *map(plain, compared.differences)]
    if compared.settings:
        parts.append(table(("Setting", *titles), ((s.name, *s.values) for s in compared.settings)))
    before = compared.baseline.metrics
    rows = (
        (
            metric.label,
            metric.format(before.get(metric.key)),
            *(
                f"{metric.format(later.metrics.get(metric.key))} "
                f"({metric.format_change(change(before, later.metrics, metric.key))})"
                for later in compared.runs[1:]
            ),
        )
        for metric in worth_showing(*(each.metrics for each in compared.runs))
    )
    parts.append(table(("Metric", *(f">{name}" for name in titles)), rows))
    return Group(*parts, *(part for each in compared.comparisons for part in _changed_cases(each)))


def _changed_cases(compared: RunComparison) -> list[RenderableType]:
    parts = [title(f"{compared.run.title}: {compared.summary}")]
    parts += [plain(f"{METRICS[key].label}: {d.verdict()} ({d.grounds}).") for key, d in compared.significance.items()]
    parts += [plain(f"Warning: {caution}", "yellow") for caution in compared.cautions]
    if compared.changed_tools.names:
        parts.append(plain(f"Changed tools: {compared.changed_tools}."))
    changed = sorted((p for p in compared.cases if p.is_fixed or p.is_broken), key=lambda pair: pair.is_fixed)
    rows = ((p.move, p.after.id, p.after.query, p.ranks) for p in changed[:_MOST_ROWS])
    columns = {RunKind.REPLAY: 3, RunKind.AB: 2}.get(compared.run.kind)  # a turn has no rank, and a task no query
    if changed:
        headings = ("Change", compared.run.kind.case_noun.title(), "Query", ">Rank")
        parts.append(table(headings[:columns], (row[:columns] for row in rows)))
    if len(changed) > _MOST_ROWS:
        parts.append(plain(f"And {len(changed) - _MOST_ROWS:,} more: --json lists them all."))
    return parts


def _summary(stored: Run) -> list[RenderableType]:
    profile = f"profile {stored.profile.title}" if stored.profile else "no profile"
    rows = []
    for metric in worth_showing(stored.metrics):
        interval = hit_rate_interval(stored.metrics, metric.key)
        bounds = " to ".join(map(metric.format, interval)) if interval else ""
        rows.append((metric.label, metric.format(stored.metrics.get(metric.key)), bounds))
    model, file_hash = stored.setup.embedding_model, stored.setup.embedding_model_hash
    setup, made = stored.setup, f"{stored.created_at:%Y-%m-%d %H:%M} UTC"
    source = f"{stored.suite.kind.title()} {stored.suite.title}"
    lines = [
        f"{source}, catalog {stored.catalog.title}, {profile}",
        ", ".join(filter(None, [f"Engine {setup.engine_title}, Top-K {setup.top_k}", setup.trimming, made])),
    ]
    if stored.kind is RunKind.AB:
        lines = [f"{source}, model {setup.model_title or 'not recorded'}, {made}"]
    return [
        title(f"{stored.run_id}  {stored.title}"),
        *map(plain, lines),
        *([plain(f"Embedding model {model}, SHA-256 {file_hash}")] if model else []),
        *(
            [plain(f"Model {stored.setup.model_title}, {stored.setup.model_details}".removesuffix(", "))]
            if stored.setup.model
            else []
        ),
        table(("Metric", ">Value", "95% interval"), rows),
    ]


def _candidates(ranked: Sequence[tuple[int | None, Candidate | Explanation]], ranked_by: str) -> Table:
    signals = list(dict.fromkeys(s for _, tool in ranked for s, value in tool.score_breakdown.items() if value))
    rows = (
        (
            rank or "–",
            f"{tool.name}\n  {tool.brought_by}".rstrip(),
            f"{tool.score:.3f}" if tool.score_breakdown else "–",
            *(f"{tool.score_breakdown.get(s, 0):.3f}" for s in signals),
        )
        for rank, tool in ranked
    )
    return table(
        (">#", "Tool", ">Score", *(f">{signal if ranked_by else signal_label(signal)}" for signal in signals)), rows
    )
