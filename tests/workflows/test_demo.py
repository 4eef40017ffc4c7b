import lab
from lab.workflows import history
from lab.workflows.demo import load_demo
from tests.builders import COMMERCE


def test_the_demo_api_is_large_and_varied():
    tools = lab.inspect_catalog(COMMERCE).tools
    assert len(tools) >= 60
    assert len({tool.metadata.path_module for tool in tools}) >= 6
    assert {tool.metadata.result_shape for tool in tools} == {"list", "single", "count", "mutation"}


def test_the_runs_tell_the_story_that_the_manual_gives(demo_store):
    metrics = {run.label: run.metrics for run in history.all_runs(demo_store, "shop-floor")}
    top1 = {label: values["top1_hit_rate"] for label, values in metrics.items()}
    assert top1["plain bm25"] < top1["lexical"] < top1["aliases"] < top1["overrides"]
    assert top1["module weight"] < top1["score floor"] <= top1["shape weight"]
    assert metrics["score floor"]["avg_candidate_count"] < metrics["overrides"]["avg_candidate_count"] - 1


def test_every_model_choice_is_marked_as_a_fixture(demo_store):
    for suite in ("shop-floor", "back-office"):
        cases = [
            r.evidence.case for r in history.run_report(demo_store, history.all_runs(demo_store, suite)[0].run_id).cases
        ]
        assert len(cases) >= 80
        assert {bool(case.llm_target) == ("llm-fixture" in case.tags) for case in cases} == {True}


def test_loading_twice_adds_nothing(demo_store):
    runs = history.all_runs(demo_store)
    load_demo(demo_store)
    assert history.all_runs(demo_store) == runs
