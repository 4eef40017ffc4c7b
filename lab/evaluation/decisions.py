"""What a suite's sign-offs amount to."""

from collections.abc import Sequence

from lab.model.signoff import Decision, SignOff


def standing_decisions(records: Sequence[SignOff]) -> dict[str, SignOff]:
    """For each run its latest decision, unless that was withdrawn. By run id, the oldest decision first."""
    standing: dict[str, SignOff] = {}
    for record in records:
        standing.pop(record.basis.run_id, None)
        if record.decision is not Decision.WITHDRAWN:
            standing[record.basis.run_id] = record
    return standing


def approved_baseline(records: Sequence[SignOff], run_id: str) -> str | None:
    """The last approved run. That run itself is held against the baseline on which it was approved."""
    approvals = [record for record in standing_decisions(records).values() if record.decision is Decision.APPROVED]
    if not approvals:
        return None
    last = approvals[-1].basis
    return (last.baseline_id or run_id) if last.run_id == run_id else last.run_id
