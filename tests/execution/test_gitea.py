import json
import os

import pytest

from lab.model.execution import EventKind, Failure
from tests.execution.gitea import OWNER, REPO, running_gitea
from tests.execution.services import Output, execute, tools_of

HANDBOOK = {"owner": OWNER, "repo": REPO}


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as running:
        yield running


@pytest.fixture(scope="module")
def run(gitea):
    tools = tools_of(gitea.spec)

    def run_steps(steps, token=gitea.token, **case):
        return execute(gitea.url, tools, steps, case, {"TOOLLAB_BEARER_TOKEN": token}, allow_mutations=True)

    return run_steps


def test_reads(run):
    assert run({"userGetCurrent": {}}, assertions=[{"path": "login", "equals": OWNER}]).passed
    assert run({"repoGet": HANDBOOK}, assertions=[{"path": "$.owner.id", "type": "integer"}]).passed
    assert run({"repoGet": HANDBOOK | {"repo": "absent"}}).failure is Failure.NOT_FOUND


def test_a_search_feeds_a_read(run):
    steps = {"repoSearch": {"q": REPO}, "repoGetByID": {"id": Output("repoSearch", "data.id")}}
    assert run(steps, assertions=[{"path": "name", "equals": REPO}]).passed


def test_a_write_is_cleaned_up(run):
    written = run(
        {"issueCreateLabel": HANDBOOK | {"name": "urgent", "color": "#aa0000"}},
        mutation_safety="mutation_allowed",
        assertions=[{"type": "http_status", "in": [201]}, {"path": "name", "equals": "urgent"}],
        cleanup={"tool": "issueDeleteLabel", "bindings": {"id": {"from_response": "id"}}},
    )
    assert written.passed, written.cause
    assert (written.events[-1].kind, written.events[-1].status) == (EventKind.CLEANUP, 204)
    assert run({"issueListLabels": HANDBOOK}, assertions=[{"path": "$", "count": 0}]).passed


def test_a_wrong_token_is_told_apart_from_none(run):
    assert run({"userGetCurrent": {}}, token="0" * 40).failure is Failure.UNAUTHORIZED
    assert run({"userGetCurrent": {}}, token="").failure is Failure.NO_CREDENTIAL


def test_the_command_searches_plans_and_executes_from_the_served_spec(gitea, toollab, write):
    label = {"name": "later", "color": "#00aa00"}
    cases = [
        {
            "query": f"repoGet {OWNER}/{REPO}",
            "expected_target": "repoGet",
            "assertions": [{"path": "name", "equals": REPO}],
        },
        {
            "query": f'repoGetByID for the repository "{REPO}"',
            "expected_target": "repoGetByID",
            "expected_producers": ["repoSearch"],
            "assertions": [{"path": "full_name", "equals": f"{OWNER}/{REPO}"}],
        },
        {
            "query": f"create a label in the repository {OWNER}/{REPO}",
            "expected_target": "issueCreateLabel",
            "provided_entities": label,
            "mutation_safety": "mutation_allowed",
            "cleanup": {"tool": "issueDeleteLabel", "bindings": {"id": {"from_response": "id"}}},
        },
    ]
    files = (
        write("s.jsonl", [case | {"mode": "execute"} for case in cases]),
        "--catalog",
        write("spec.json", gitea.spec.decode()),
    )
    for token, outcome in ((gitea.token, None), ("0" * 40, "unauthorized")):
        environment = os.environ | {"TOOLLAB_BEARER_TOKEN": token}
        done = toollab("run", *files, "--base-url", gitea.url, "--allow-mutations", "--json", env=environment)
        shown = json.loads(toollab("show", json.loads(done.stdout)["run_id"], "--json").stdout)["cases"]
        assert [(case["execution"] or {}).get("failure") or case["cause"] for case in shown] == [outcome] * 3
        assert token not in json.dumps(shown) + done.stderr
