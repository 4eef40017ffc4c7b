"""Replays recorded conversations and stores the run."""

from dataclasses import dataclass

from lab.evaluation.metrics import measure
from lab.evaluation.replay.runner import bind_policy, bind_recording, queries_of, replay_conversation
from lab.masking import as_name
from lab.model.conversation import Recording, TrimPolicy
from lab.model.hashing import content_hash
from lab.model.kinds import RunKind
from lab.model.outcome import CaseResult
from lab.model.profile import NO_PROFILE, Profile
from lab.model.run import Run, RunSetup
from lab.model.tool import TOKEN_METHOD, Catalog
from lab.retrieval.engine import DEFAULT_ENGINE, StepProgress, unheard
from lab.retrieval.retriever import Retriever
from lab.store import runs
from lab.store.database import Store
from lab.store.inputs import encode
from lab.store.recordings import encode_recording
from lab.turns.chooser import Chooser
from lab.version import __version__
from lab.workflows.running import Progress


@dataclass(frozen=True, slots=True)
class Replay:
    recording: Recording
    catalog: Catalog
    policy: TrimPolicy
    profile: Profile = NO_PROFILE
    engine: str = DEFAULT_ENGINE
    embedding_model: str | None = None
    label: str | None = None
    git_commit: str | None = None
    is_demo: bool = False


def run_replay(
    store: Store, replay: Replay, on_progress: Progress | None = None, on_step: StepProgress = unheard
) -> Run:
    catalog, profile = replay.catalog, replay.profile
    policy, recording = bind_policy(replay.policy, catalog), bind_recording(replay.recording, catalog)
    queries = queries_of(recording.conversations)
    runs.check_storable(store, recording.name, RunKind.REPLAY, len(queries))
    retriever = Retriever(catalog, profile, replay.engine, embedding_model=replay.embedding_model, on_step=on_step)
    retriever.prepare(queries, on_step)
    chooser = Chooser(retriever, [tool.name for tool in catalog.tools])
    results: list[CaseResult] = []
    for conversation in recording.conversations:
        results += replay_conversation(conversation, chooser, policy)
        if on_progress:
            on_progress(len(results), len(queries))
    embedding = retriever.embedding_model
    setup = RunSetup(
        engine=replay.engine,
        top_k_range=(policy.top_k, policy.top_k),
        cases_fingerprint=content_hash({result.row.id: result.row.fingerprint for result in results}),
        catalog_fingerprint=catalog.fingerprint,
        top_k_fingerprint=content_hash(policy.top_k),
        weights=retriever.engine.weights,
        token_method=TOKEN_METHOD,
        lab_version=__version__,
        git_commit=replay.git_commit,
        top_k_flag=policy.top_k,
        embedding_model=embedding.name if embedding else None,
        embedding_model_hash=embedding.file_hash if embedding else None,
        core=policy.core,
        trim_mode=policy.mode,
    )
    finished = runs.FinishedRun(
        suite=encode_recording(replay.recording),
        catalog=encode(catalog),
        profile=None if profile is NO_PROFILE else encode(profile),
        setup=setup,
        results=results,
        metrics=measure([result.row for result in results], RunKind.REPLAY),
        warnings=(*catalog.warnings, *recording.warnings),
        label=as_name(replay.label or "") or None,
        kind=RunKind.REPLAY,
        is_demo=replay.is_demo,
    )
    return runs.add_run(store, finished)
