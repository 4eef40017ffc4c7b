"""What the tuning commands print with `--json`. Scripts rely on these keys: never rename or remove one."""

from dataclasses import asdict

from lab.model.profile import Profile
from lab.reports.documents import Document, caution, run, version
from lab.store.notes import NotedVersion
from lab.tuning.gains import Gain
from lab.tuning.shadow import Shadow
from lab.tuning.suggestions import Suggestion
from lab.workflows.file_tuning import Learned, Saved, Suggested
from lab.workflows.learning import Imported

__all__ = ["forgotten", "imported", "learned", "profile", "suggested", "version", "versions"]


def suggested(found: Suggested) -> Document:
    advice = found.advice
    return {
        "split": advice.is_split,
        "suggestions": [_suggestion(each, is_split=advice.is_split) for each in advice.suggestions],
        "confusions": [asdict(pair) for pair in advice.confusions],
        "repairs": [asdict(repair) for repair in advice.repairs],
        "tried": advice.tried,
        "untried": advice.untried,
        "saved": found.saved and _saved(found.saved, is_split=advice.is_split),
        "warnings": found.warnings,
    }


def learned(found: Learned) -> Document:
    return {
        "suggestions": [_shadow(shadow) for shadow in found.learning.shadows],
        "saved": found.saved and _saved(found.saved, is_split=False),
        "warnings": found.warnings,
    }


def imported(result: Imported) -> Document:
    return asdict(result)


def forgotten(count: int) -> Document:
    return {"forgotten": count}


def versions(listed: list[NotedVersion]) -> list[Document]:
    return [
        version(each.version)
        | {"note": each.note, "by": each.author, "saved_at": each.saved_at.isoformat("T", "seconds")}
        for each in listed
    ]


def profile(shown: Profile) -> Document:
    return {"name": shown.name, "toml": shown.text}


def _suggestion(suggestion: Suggestion, *, is_split: bool) -> Document:
    entry = suggestion.entry
    about = {
        "id": entry.id,
        "kind": entry.kind.lower().replace(" ", "_"),
        "description": str(entry),
        "toml": entry.toml,
    }
    return about | {"net": suggestion.seen.net} | _parts(suggestion.gain, is_split=is_split)


def _saved(saved: Saved, *, is_split: bool) -> Document:
    cautions = [caution(each) for each in saved.preview.cautions]
    made = {"profile": version(saved.version), "run": run(saved.run), "cautions": cautions}
    return made | _parts(saved.preview.gain, is_split=is_split)


def _parts(gain: Gain, *, is_split: bool) -> Document:
    return {
        "suite": _gain(gain),
        "tuning": _gain(gain.tuning) if is_split else None,
        "held_out": _gain(gain.held_out) if is_split else None,
    }


def _gain(gain: Gain) -> Document:
    listed = ("net", "fixed", "broken", "gained_rank_1", "lost_rank_1")
    return {"case_count": len(gain.cases)} | {key: getattr(gain, key) for key in listed}


def _shadow(shadow: Shadow) -> Document:
    proposal = shadow.proposal
    return {
        "id": proposal.id,
        **asdict(shadow.lesson),
        "state": shadow.state,
        "successes": len(proposal.successes),
        "wordings": proposal.wordings,
        "failures": len(proposal.failures),
        "objections": shadow.objections,
        "left_out": shadow.left_out,
        "gain": _gain(shadow.gain),
        "cases": [
            {"id": pair.after.id, "rank_without": pair.before.expected_rank, "rank_with": pair.after.expected_rank}
            for pair in shadow.gain.cases
        ],
    }
