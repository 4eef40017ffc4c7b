import json

import pytest

import lab
from lab.errors import LabError


def test_suggest_changes_nothing_until_one_is_applied_and_that_can_be_undone(call, shop, cases, write, store):
    profile = write("ours.toml", "# Ours\n[resource_aliases]  # nouns\n\n# Tuned last\n[weights]\n")
    before, command = profile.read_text(), ("suggest", cases, "--catalog", shop, "--profile", profile)
    found = json.loads(call(*command, "--json"))
    best = found["suggestions"][0]
    assert (best["kind"], best["suite"]["fixed"], best["held_out"]) == ("resource_alias", ["parcels"], None)
    assert "too small to split" in found["warnings"][0]
    assert best["description"] in call(*command)
    assert (profile.read_text(), store.path.exists()) == (before, False)

    assert "Saved as ours v2" in call(*command, "--apply", best["id"])
    assert profile.read_text() == before.replace("nouns\n", 'nouns\nparcel = "shipment"\n')
    assert lab.list_runs()[-1].metrics["top1_hit_rate"] == 1
    with pytest.raises(LabError, match="no suggestion"):
        call(*command, "--apply", best["id"])
    assert [each["note"] for each in json.loads(call("versions", profile, "--json"))] == [
        best["description"],
        "Read from ours.toml",
    ]
    call("rollback", profile, 1)
    assert profile.read_text() == call("versions", "ours", "--show", 1) == before


def test_traces_are_learned_from_and_promoted_by_a_reviewer(call, shop, cases, write, tmp_path):
    command, profile = ("learn", cases, "--catalog", shop), tmp_path / "new.toml"
    with pytest.raises(LabError, match="no traces"):
        call(*command)
    queries = ("late parcels", "parcels to Spain", "lost parcel")
    log = write(
        "log.jsonl", [{"query": query, "tool": "GET /logistics/shipments", "success": True} for query in queries]
    )
    assert [json.loads(call("traces", log, "--catalog", shop, "--json"))["added"] for _ in range(2)] == [3, 0]
    (found,) = json.loads(call(*command, "--json"))["suggestions"]
    assert (found["state"], found["cases"]) == ("ready", [{"id": "parcels", "rank_without": None, "rank_with": 1}])
    assert "3 successes in 3 wordings" in call(*command)
    with pytest.raises(LabError, match="reviewer"):
        call(*command, "--profile", profile, "--promote", "ready")
    saved = json.loads(call(*command, "--profile", profile, "--promote", found["id"], "--by", "owner", "--json"))[
        "saved"
    ]
    assert saved["run"]["metrics"]["top1_hit_rate"] == 1
    assert lab.search("my parcel", shop, profile=profile).candidates[0].score_breakdown["learning"] > 0
    assert "owner" in call("versions", profile)
