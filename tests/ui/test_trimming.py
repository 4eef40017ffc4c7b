from pathlib import Path

from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

import lab
from lab.catalog.reader import read_catalog
from lab.evaluation.ab.reader import read_trial
from lab.evaluation.gates.reader import parse_gates
from lab.evaluation.metrics import METRICS
from lab.ui.address import run_ids
from lab.workflows import library, trials
from tests.builders import source
from tests.turns.requests import request
from tests.ui.browsing import click_row, download_table, plotted, press, settle, visit
from tests.workflows.test_replaying import RESULTS, TURNS

HOSTILE = "![x](/leak.png) <b>bold</b>"


def test_from_recorded_conversations_to_a_trial_on_a_real_agent(page, url, store, write):
    fetched = []
    page.on("request", lambda sent: fetched.append(sent.url))
    library.save(store, read_catalog([source(request("chat"), "kit.json")]))
    talks = write("talks.jsonl", [{"id": "t", "turns": [TURNS[0], TURNS[1] | {"user": f"set an alarm {HOSTILE}"}]}])

    visit(page, f"{url}/trimming")
    page.locator("input[type=file]").set_input_files(talks)
    expect(page.get_by_text("It has 1 conversation.")).to_be_visible()
    press(page, "Start the replay")
    curves = plotted(page, "sweep")
    (run,) = lab.list_runs()
    assert list(curves) == ["lexical", "bm25", "overlap"]
    assert curves["lexical"]["y"][curves["lexical"]["text"].index("8")] == run.metrics["turn_coverage"] == 0.5
    assert [row["Tool"] for row in download_table(page, "core-candidates")] == ["play_song"]

    before = plotted(page, "costs")["Without caching"]["x"]
    page.get_by_role("spinbutton", name="Input price").fill("6")
    page.keyboard.press("Enter")
    settle(page)
    assert plotted(page, "costs")["Without caching"]["x"] == [2 * amount for amount in before]

    click_row(page, 0, grid=1)
    expect(page.get_by_text(f"set an alarm {HOSTILE}")).to_be_visible()
    reasons = {row["Tool"]: row["Why it is there"] for row in download_table(page, "exposed")}
    assert (reasons["get_weather"], reasons["set_alarm"]) == ("Referenced", "Matches this turn")

    page.get_by_text("A/B on a real agent").click()
    expect(page.get_by_text("No results have been imported yet.")).to_be_visible()
    settle(page)
    page.locator("input[type=file]").set_input_files(write("trial.csv", RESULTS.replace("\nc,", f"\n{HOSTILE},")))
    press(page, "Import the results")
    expect(page.get_by_text("Too few tasks to tell.")).to_be_visible()
    expect(page.get_by_text(f"lacks {HOSTILE}")).to_be_visible()
    assert [(row["Change"], row["Task"]) for row in download_table(page, "differing-tasks-1")] == [("Lost", "a")]
    assert not [address for address in fetched if address.endswith("/leak.png")]


def test_the_other_pages_show_replays_and_arms(store, write):
    talks, catalog = write("talks.jsonl", [{"id": "t", "turns": TURNS}]), write("kit.json", request("chat"))
    replays = [lab.replay(talks, catalog, core=core, top_k=1) for core in (["play_song"], [])]
    arms = trials.import_trial(store, read_trial(source(RESULTS, "trial.csv"))).runs
    visits = [
        ("compare", {"runs": run_ids(replays), "case": "t/2"}, "play_song was hidden"),
        ("compare", {"runs": run_ids([replays[0], arms[0]])}, "The kind of run differs"),
    ]
    for pair, rate in ((replays, "turn_coverage"), (arms, "resolve_rate")):
        last = pair[1]
        library.save(store, parse_gates(last.suite.name, f'gate = [{{metric = "{rate}", min = 1}}]'))
        visits += [
            ("overview", {"suite": last.suite.name}, METRICS[rate].label),
            ("cases", {"run": last.run_id}, last.suite.title),
            ("compare", {"runs": run_ids(pair)}, "0 fixed, 1 broken"),
            ("signoff", {"run": last.run_id}, "Blocked."),
        ]
    for name, parameters, expected in visits:
        app = AppTest.from_file(Path(lab.__file__).parent.parent / "app.py", default_timeout=30)
        app.switch_page(f"lab/ui/pages/{name}.py").query_params.update(parameters)
        app.run()
        assert not app.exception, (name, parameters)
        assert expected in str([*(html.proto.body for html in app.get("html")), *(m.label for m in app.metric)])
