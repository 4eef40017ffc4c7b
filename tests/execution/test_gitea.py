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
