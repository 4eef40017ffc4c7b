import io
import json
import sys

import pytest

from lab.cli import main
from tests.turns.requests import request, sent, user
from tests.workflows.test_replaying import RESULTS, TURNS

BODY = request("anthropic", user("the weather in Tromsø"))


@pytest.fixture
def call(monkeypatch, capsys):
    """The command in this process, which is quicker."""
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments, given="", status=0):
        monkeypatch.setattr(sys, "argv", ["toollab", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed

    return run


def test_calling_trim_is_the_opt_in(toollab, monkeypatch):
    monkeypatch.setenv("TOOLLAB_TOOL_RETRIEVAL", "0")
    done = toollab(
        "trim", "--core", "help", "--core", "absent", "--top-k", 1, input=json.dumps(BODY, ensure_ascii=False)
    )
    trimmed = json.loads(done.stdout)
    assert (sent(trimmed), trimmed["messages"]) == (["help", "get_weather"], BODY["messages"])
    assert "Warning: The core tool 'absent'" in done.stderr


def test_trim_answers_a_search(call):
    assert "book_flight" in json.loads(call("trim", "--search", "flight", given=json.dumps(BODY)).out)


@pytest.mark.parametrize(
    ("given", "message"),
    [("", "empty"), ("hello", "not valid JSON"), ("{}\n{}", "line 2"), ('{"contents": []}', "neither 'messages'")],
)
def test_trim_explains_what_it_does_not_understand(call, given, message):
    printed = call("trim", given=given, status=2)
    assert (printed.out, message in printed.err) == ("", True)


def test_every_command_speaks_of_replays_and_arms(call, write):
    inputs = write("talks.jsonl", [{"id": "t", "turns": TURNS}]), "--catalog", write("kit.json", BODY), "--top-k", 1
    metrics = json.loads(call("replay", *inputs, "--label", "bare", "--json").out)["metrics"]
    assert metrics.keys() >= {"turn_count", "turn_coverage", "token_saving", "dropped_referenced_count"}
    assert "mode fresh, core play_song" in call("replay", *inputs, "--label", "cored", "--core", "play_song").out
    assert "play_song was hidden" in call("show", "bare").out
    assert "referenced" in call("show", "bare", "--case", "t/2").out
    assert json.loads(call("show", "bare", "--json").out)["cases"][1]["hidden"] == ["play_song"]
    assert "1 fixed, 0 broken; among 4 shared turns" in call("compare", "bare", "cored").out

    results = write("trial.csv", RESULTS)
    printed = call("ab", results)
    assert "Too few tasks to tell" in printed.out
    assert "the arm 'on' lacks c" in printed.err
    assert "0 fixed, 1 broken; among 2 shared tasks" in call("compare", "off", "on").out
    assert "Not resolved" in call("show", "on").out
    assert "Cost: 1.0" in call("show", "on", "--case", "a").out
    assert "Resolve rate" in call("runs").out
    assert json.loads(call("ab", results, "--baseline", "on", "--json").out)["comparisons"][0]["gained"] == ["a"]
