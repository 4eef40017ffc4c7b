import pytest
from playwright.sync_api import expect

import lab
from lab.palette import SIGNAL_COLOURS
from tests.ui.browsing import choose, download_table, plotted, press, serving, settle, visit


def semantic_weight(page):
    return next(row["Weight"] for row in download_table(page, "weights") if "semantic" in row["Signal"])


@pytest.mark.usefixtures("real_model")
def test_a_hybrid_run_from_the_dashboard_shows_its_model_and_the_semantic_part(page, url, shop, cases):
    lab.run_suite(cases, shop)
    visit(page, f"{url}/inputs?tab=profile")
    assert semantic_weight(page) == "–"
    choose(page, "Engine", "hybrid")
    press(page, "Run the suite")
    expect(page.get_by_text("The run #2")).to_be_visible()
    settle(page)  # the result is drawn before the tab, whose old download is void by then
    run = lab.list_runs()[1]
    assert float(semantic_weight(page)) == run.setup.weights["semantic"]

    visit(page, f"{url}/cases?run={run.run_id}")
    expect(page.get_by_text(run.setup.embedding_title)).to_be_visible()
    visit(page, f"{url}/cases?run={run.run_id}&case=parcels")
    candidates = lab.show_run(run.run_id, case="parcels").cases[0].candidates
    bar = plotted(page, "candidates")["Meaning"]
    assert bar["x"] == [candidate.score_breakdown["semantic"] for candidate in candidates]
    assert bar["marker"]["color"] == SIGNAL_COLOURS["semantic"]
    expect(page.get_by_text("similarity 0.").first).to_be_visible()


def test_without_its_model_hybrid_says_so_and_the_catalog_still_shows(page, store, shop, cases, monkeypatch):
    lab.run_suite(cases, shop)
    monkeypatch.setenv("TOOLLAB_EMBEDDING_MODEL", "./absent")
    with serving(store) as url:
        visit(page, f"{url}/inputs?tab=catalog&engine=hybrid")
        expect(page.get_by_test_id("stDataFrame").first).to_be_visible()
        press(page, "Run the suite")
        expect(
            page.get_by_role("alert").filter(has_text="neither a folder").or_(page.get_by_text("semantic extra"))
        ).to_be_visible()
    assert len(lab.list_runs()) == 1
