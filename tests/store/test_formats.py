"""N.duckdb.xz is a store that a release wrote in format N, and N.json what its commands printed."""

import json
import lzma
from pathlib import Path

import pytest

import lab

STORES = sorted(Path(__file__).with_name("formats").glob("*.duckdb.xz"))


def without_additions(now, then):
    if isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in then}
    return [without_additions(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


@pytest.mark.parametrize("file", STORES, ids=lambda file: file.name)
def test_a_released_store_opens_whole_and_takes_new_runs(file, store, call, shop, cases):
    store.path.write_bytes(lzma.decompress(file.read_bytes()))
    for command, printed in json.loads(file.with_name(file.name.replace("duckdb.xz", "json")).read_text()).items():
        assert without_additions(json.loads(call(*command.split(), "--json")), printed) == printed
    assert lab.run_suite(cases, shop).number == 3
