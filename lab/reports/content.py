"""What every report and the Sign-off page say, as plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.evaluation.decisions import standing_decisions
from lab.evaluation.gates.assessment import Assessment, GateResult
from lab.evaluation.metrics import ACCEPTANCE_FIGURES, METRICS, change, hit_rate_interval
from lab.model.outcome import OUTCOME_LABELS, CaseRow
from lab.model.run import Run
from lab.model.signoff import SignOff

MOST_CASES = 25


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Report:
    assessment: Assessment
    records: Sequence[SignOff] = ()  # of this run, the oldest first

    @property
    def passed(self) -> bool:
        return self.assessment.passed

    @property
    def title(self) -> str:
        run = self.assessment.run
        return f"{run.suite.name} {run.title}"

    @property
    def decision(self) -> SignOff | None:
        return standing_decisions(self.records).get(self.assessment.run.run_id)

    @property
    def decision_text(self) -> str:
        if self.decision is None:
            return "Not signed."
        old, new = self.decision.basis, self.assessment.basis
        is_same = (old.gates_hash, old.baseline_id) == (new.gates_hash, new.baseline_id)
        return f"{self.decision}{'' if is_same else ', under other gates or another baseline than these'}."

    def gates(self) -> Table:
        rows = [
            (
                r.status.capitalize(),
                r.gate.name,
                r.subject,
                r.reading.value_text,
                r.reading.bound_text,
                r.reading.margin_text,
            )
            for r in self.assessment.results
        ]
        return Table(("Result", "Gate", "Measures", "Value", "Bound", "Margin"), list(rows))

    def failures(self) -> list[tuple[GateResult, Table]]:
        """The first cases behind each gate that does not hold."""
        return [(result, case_table(result.cases[:MOST_CASES])) for result in self.assessment.results if result.cases]

    def figures(self) -> Table:
        return acceptance_figures(self.assessment.run, self.assessment.baseline)

    def changes(self) -> Table | None:
        compared = self.assessment.comparison
        if compared is None:
            return None
        rows = [(METRICS[key].label, d.verdict().capitalize(), d.grounds) for key, d in compared.significance.items()]
        return Table(("Metric", "Verdict", "Grounds"), list(rows))

    def history(self) -> Table:
        rows = [
            (
                str(r.number),
                r.decision.capitalize(),
                r.signer,
                f"{r.created_at:%Y-%m-%d %H:%M}",
                r.comment,
                r.record_hash[:12],
            )
            for r in self.records
        ]
        return Table(("Record", "Decision", "By", "Time (UTC)", "Comment", "Hash"), list(rows))

    def inputs(self) -> Table:
        assessment, run = self.assessment, self.assessment.run
        setup, baseline = run.setup, assessment.baseline
        edits = assessment.comparison.changed_tools if assessment.comparison else None
        rows = [
            ("Run", f"{run.title}, {run.run_id}{', demo data' * run.is_demo}", run.content_hash),
            ("Baseline", f"{baseline.title}, {baseline.run_id}", baseline.content_hash) if baseline else None,
            ("Gates", assessment.gates.name, assessment.gates.content_hash),
            *((v.kind.title(), v.title, v.content_hash) for v in (run.suite, run.catalog, run.profile) if v),
            ("Catalog change allowed", str(edits), "") if edits and edits.names else None,
            ("Engine", f"{setup.engine}, Top-K {setup.top_k}, lab {setup.lab_version}", ""),
            ("Model", f"{setup.provider} {setup.model}", "") if setup.model else None,
            ("Git commit", setup.git_commit, "") if setup.git_commit else None,
        ]
        return Table(("Input", "Name", "SHA-256"), [row for row in rows if row])


def acceptance_figures(run: Run, baseline: Run | None) -> Table:
    rows: list[tuple[str, ...]] = []
    for key in ACCEPTANCE_FIGURES:
        metric, interval = METRICS[key], hit_rate_interval(run.metrics, key)
        row = [metric.label, metric.format(run.metrics.get(key)), " to ".join(map(metric.format, interval or ()))]
        if baseline:
            row += [
                metric.format(baseline.metrics.get(key)),
                metric.format_change(change(baseline.metrics, run.metrics, key)),
            ]
        rows.append(tuple(row))
    return Table(("Figure", "Value", "95% interval", *(("Baseline", "Change") if baseline else ())), rows)


def case_table(cases: Sequence[CaseRow]) -> Table:
    return Table(
        ("Case", "Query", "Outcome", "Cause"), [(r.id, r.query, OUTCOME_LABELS[r.outcome], r.cause) for r in cases]
    )
