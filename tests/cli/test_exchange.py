import json
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import ir_measures
import pytest
from ir_measures import RR, Success

import lab
from lab.errors import BlockedError, LabError
from lab.files.source import SourceFile
from lab.store.bundle_format import pack, unpack
from tests.builders import mcp_tool, operation, shop_spec
from tests.ui.apps import opened, text_of

KEPT = Path(__file__).parents[1] / "store" / "bundles"


@pytest.fixture
def call(call):
    """It gives the JSON that was printed."""

    def called(*arguments, status=0):
        printed = call(*arguments, status=status)
        return json.loads(printed) if "--json" in arguments else printed

    return called


@pytest.fixture
def baseline(call, made, tmp_path, shop, cases, aliases):
    """A bundle of a run that was made in another store, and has no miss."""
    file = tmp_path / "main.toollab"
    if not made:
        elsewhere = tmp_path / "elsewhere.duckdb"
        lab.run_suite(cases, shop, profile=aliases, label="ci", store=elsewhere)
        call("export", "ci", "-o", file, "--store", elsewhere)
        made.update(data=file.read_bytes(), report=lab.show_run("ci", store=elsewhere))
    file.write_bytes(made["data"])
    return file


@pytest.fixture(scope="module")
def made():
    """The baseline's bytes and report, since making a store takes a while."""
    return {}


@pytest.fixture
def gates(write):
    return write("gates.toml", '[[gate]]\nmetric = "top1_hit_rate"\nmax_drop = 0.1')


def alter(file, **changes):
    bundle = unpack(SourceFile.open(file))
    file.write_bytes(pack(replace(bundle, **{key: change(getattr(bundle, key)) for key, change in changes.items()})))


def test_an_imported_run_keeps_its_identity_and_repeats_without_its_files(call, baseline, made, shop, cases):
    own = lab.run_suite(cases, shop)
    shop.unlink()
    original = made["report"]
    imported = call("import", baseline, "--json")
    assert (imported["run_id"], imported["already_stored"]) == (original.run.run_id, False)
    assert lab.show_run("ci") == replace(original, run=replace(original.run, number=own.number + 1))
    assert "gave the same results as #2 ci" in call("rerun", "ci", "--check")


def test_gate_holds_a_run_against_a_bundle_and_stores_nothing(call, baseline, gates, write, cases):
    spec = shop_spec()
    spec["paths"]["/notes"] = {"get": operation("listNotes", "Notes")}
    run = lab.run_suite(cases, write("next/shop.json", spec), label="ci")
    gate = ("gate", "ci", "--gates", gates, "--baseline", baseline)
    with pytest.raises(LabError, match=r"not comparable.*1 added \(listNotes\)"):
        call(*gate)
    assert "Behind top1_hit_rate: parcels" in call(*gate, "--allow-catalog-change", status=1)
    with pytest.raises(BlockedError):
        call("signoff", *gate[1:], "--allow-catalog-change", "--by", "owner")
    assert lab.list_runs() == [run]


def test_compare_takes_a_bundle_as_its_baseline_and_stores_nothing(call, baseline, shop, cases):
    run = lab.run_suite(cases, shop, label="ci")
    visiting = call("compare", baseline, "ci", "--json")
    assert "Resource aliases" in call("compare", baseline, "ci")
    assert (visiting["comparisons"][0]["broken"], lab.list_runs()) == (["parcels"], [run])
    assert call("compare", call("import", baseline, "--json")["run_id"], run.run_id, "--json") == visiting


def test_a_signoff_keeps_the_bundle_that_it_rests_on(call, baseline, gates, shop, cases, aliases):
    run = lab.run_suite(cases, shop, profile=aliases, label="ci")
    signoff = ("signoff", "ci", "--gates", gates, "--baseline", baseline, "--by")
    with pytest.raises(LabError, match="needs the name"):
        call(*signoff, " ")
    assert lab.list_runs() == [run]
    record = call(*signoff, "owner", "--json")
    kept = lab.list_runs()[1]
    assert (record["run_id"], record["baseline_id"], record["baseline_hash"]) == (
        run.run_id,
        kept.run_id,
        unpack(SourceFile.open(baseline)).run.content_hash,
    )


def test_a_rerun_reports_each_difference(call, baseline):
    def as_an_earlier_lab_ranked(results):
        first, *rest = results
        return [replace(first, row=replace(first.row, expected_rank=2), candidates=first.candidates[::-1]), *rest]

    def as_it_measured(run):
        return replace(run, metrics=run.metrics | {"mrr": 0.5}, setup=replace(run.setup, lab_version="0.0"))

    alter(baseline, results=as_an_earlier_lab_ranked, run=as_it_measured)
    call("import", baseline)
    found = call("rerun", "ci", "--check", "--json", status=1)
    assert [setting["what"] for setting in found["changed_settings"]] == ["lab_version"]
    assert found["changed_metrics"] == [{"what": "mrr", "before": 0.5, "after": 1}]
    (case,) = found["changed_cases"]
    assert (case["id"], [d["what"] for d in case["differences"]]) == (
        "order",
        ["expected_rank", "candidates", "scores"],
    )
    assert "differs in 1 case and 1 metric" in call("rerun", "ci")


def test_a_stored_engine_name_runs_no_code(call, tmp_path):
    file = Path(shutil.copy(KEPT / "v1-suite.toollab", tmp_path))
    alter(file, run=lambda run: replace(run, setup=replace(run.setup, engine="os:abort")))
    call("import", file)
    with pytest.raises(LabError, match="'os:abort' is not declared"):
        call("rerun", "kept")


def test_a_rerun_calls_a_target_only_when_asked(call):
    run_id = call("import", KEPT / "v1-suite.toollab", "--json")["run_id"]
    unasked = call("rerun", run_id, "--json")
    assert (unasked["metrics"]["execute_pass_rate"], unasked["identical"]) == (None, False)
    assert "called the target 'demo'" in unasked["warnings"][0]
    assert call("rerun", run_id, "--target", "demo", "--json")["metrics"]["execute_pass_rate"] == 1


def test_a_replay_is_repeated_and_an_arm_is_not(call, write, shop):
    turns = [{"user": "show order 7", "calls": ["getOrder"]}, {"user": "and the bill", "calls": ["getInvoice"]}]
    replayed = lab.replay(write("chats.jsonl", [{"turns": turns}]), shop, core=["countOrders"], top_k=1, mode="grow")
    found = call("rerun", replayed.run_id, "--json")
    assert (found["identical"], found["changed_settings"], found["metrics"]) == (True, [], replayed.metrics)
    arm = call("import", KEPT / "v1-ab.toollab", "--json")["run_id"]
    with pytest.raises(LabError, match="measured outside the lab"):
        call("rerun", arm)
    with pytest.raises(LabError, match="no expected targets"):
        call("export-trec", replayed.run_id, "-o", shop.with_name("run"), "--qrels", shop.with_name("qrels"))


def test_ir_measures_finds_the_labs_figures_in_the_trec_files(call, write, tmp_path):
    tied = ["a note", "a%20note", "b\u00a0note", "c note", "d", "e"]
    catalog = write("tools.json", {"tools": [mcp_tool(name, "Archive the ledger.") for name in tied]})
    cases = [{"id": f"case {name}", "query": "archive ledger", "expected_target": name} for name in tied]
    cases += [
        {"id": "#none", "query": "xylophone", "expected_target": "d"},
        {"id": "either", "query": "archive ledger", "expected_target": "e", "acceptable_targets": ["a%20note"]},
        {"id": "late", "query": "archive ledger", "expected_target": "a note", "timeout_sec": 1e-9},
    ]
    run = lab.run_suite(write("odd.jsonl", cases), catalog, engine="overlap", top_k=5)
    assert len({candidate.score for candidate in lab.show_run(run.run_id).cases[0].candidates}) == 1

    call("export-trec", run.run_id, "-o", tmp_path / "run", "--qrels", tmp_path / "qrels")

    ranked = list(ir_measures.read_trec_run(str(tmp_path / "run")))
    qrels = list(ir_measures.read_trec_qrels(str(tmp_path / "qrels")))
    assert {unquote(line.query_id) for line in ranked} == {case["id"] for case in cases}
    keys = {Success @ 1: "top1_hit_rate", Success @ 3: "top3_hit_rate", Success @ 5: "topk_hit_rate", RR: "mrr"}
    theirs = {keys[measure]: value for measure, value in ir_measures.calc_aggregate(keys, qrels, ranked).items()}
    assert theirs == pytest.approx({key: run.metrics[key] for key in keys.values()})
    assert 0 < theirs["top1_hit_rate"] < theirs["top3_hit_rate"] < theirs["topk_hit_rate"] < 1


def test_a_link_cannot_make_the_dashboard_open_a_file(shop, cases):
    lab.run_suite(cases, shop)
    assert "No run has the id or label" in text_of(opened("signoff", baseline=str(KEPT / "v1-suite.toollab")))


def test_export_replaces_a_bundle_and_no_other_file(call, shop, cases, tmp_path):
    run, before = lab.run_suite(cases, shop), shop.read_bytes()
    for _ in range(2):
        call("export", run.run_id, "-o", tmp_path / "run.toollab")
    with pytest.raises(lab.LabError, match="is no bundle"):
        call("export", run.run_id, "-o", shop)
    assert shop.read_bytes() == before
