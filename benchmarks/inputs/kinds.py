"""Writes each kind of input at a given size into the working folder, and gives the command that reads it."""

import csv
import json
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
import yaml

import lab
from lab.cli.commands import app

ROOT = Path(__file__).parents[2]
SHOP = str(ROOT / "data/commerce.yaml")
_CASES = [json.loads(line) for line in (ROOT / "suites/shop-floor.jsonl").read_text(encoding="utf-8").splitlines()]
_NOUNS = ["".join(parts) for parts in product(["ba", "do", "fi", "gu", "ke", "lo", "mi", "nu", "pa", "ro"], repeat=5)]

Command = list[str]


class Kind(NamedTuple):
    usual: int
    write: Callable[[int], Command]


def _json(name: str, values: Iterable[Any]) -> str:
    Path(name).write_text("\n".join(map(json.dumps, values)), encoding="utf-8")
    return name


def _rows(name: str, rows: list[dict[str, Any]]) -> str:
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
        book.save(name)
    elif name.endswith(".csv"):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
    elif name.endswith(".yaml"):
        Path(name).write_text(yaml.dump(rows, Dumper=yaml.CSafeDumper), encoding="utf-8")
    else:
        _json(name, rows)
    return name


def _prose(length: int) -> str:
    queries = (f"{case['query']} {noun}." for case, noun in zip(cycle(_CASES), _NOUNS))
    return " ".join(islice(queries, length // 10 + 1))[:length]


def _cases(size: int) -> list[dict[str, Any]]:
    return [
        {"id": f"case-{n}", "query": f"{case['query']} {n}", "expected_target": case["expected_target"]}
        for n, case in zip(range(size), cycle(_CASES))
    ]


def _spec(size: int) -> dict[str, Any]:
    """Each record is listed and shown, and names its owner and the record before it, so the data flow is a chain."""
    paths, schemas = {}, {}
    for n, noun in enumerate(_NOUNS[: size // 2]):
        schemas[noun] = {"properties": {key: {"type": "string"} for key in ("id", "ownerId", f"{_NOUNS[n - 1]}Id")}}
        one = {"$ref": f"#/definitions/{noun}"}
        for verb, path, schema in (("list", "/owners/{ownerId}", {"items": one}), ("get", "/{id}", one)):
            operation = {"operationId": f"{verb}_{noun}", "summary": f"{verb} {noun} records"}
            paths[f"/{noun}s{path}"] = {"get": operation | {"responses": {"200": {"schema": schema}}}}
    return {"swagger": "2.0", "paths": paths, "definitions": schemas}


def _search(catalog: Any, *more: str) -> Command:
    return ["search", "list the records of owner 7", "--catalog", _json("catalog.json", [catalog]), *more]


def _yaml_spec(size: int) -> Command:
    Path("spec.yaml").write_text(yaml.dump(_spec(size), Dumper=yaml.CSafeDumper), encoding="utf-8")
    return ["catalog", "spec.yaml"]


def _tool_list(size: int) -> Command:
    schema = {"properties": {"owner_id": {"type": "string"}}, "required": ["owner_id"]}
    return _search([{"name": f"list_{n}s", "description": f"Lists {n}s", "inputSchema": schema} for n in _NOUNS[:size]])


def _alike(size: int) -> Command:
    return ["catalog", _json("catalog.json", [[{"name": "find", "description": "Finds it"}] * size])]


def _fields(size: int) -> Command:
    names = [f"{noun}_id" for noun in _NOUNS[:size]]
    schema = {"properties": {name: {"type": "string"} for name in names}, "required": names}
    tools = [{"name": f"{verb}_record", "inputSchema": schema, "outputSchema": schema} for verb in ("get", "add")]
    return ["plan", "add a record", "--target", "add_record", "--catalog", _json("catalog.json", [tools])]


def _descriptions(size: int) -> Command:
    return _search([{"name": f"list_{noun}s", "description": f"{noun} {_prose(size)}"} for noun in _NOUNS[:100]])


def _queries(size: int) -> Command:
    cases = [case | {"query": f"{case['query']} {_prose(size)}", "mode": "plan"} for case in _cases(10)]
    return ["run", _rows("suite.jsonl", cases), "--catalog", SHOP]


def _profile(size: int) -> Command:
    nouns = _NOUNS[:size]
    lines = ["[resource_aliases]", *(f'{noun}x = "{noun}"' for noun in nouns)]
    lines += [f'[tools.get_{noun}]\naliases = ["view {noun}"]\nresult_shape = "single"' for noun in nouns]
    lines += [f'[[edges]]\nproducer = "list_{noun}"\nconsumer = "get_{noun}"' for noun in nouns]
    Path("profile.toml").write_text("\n".join(lines), encoding="utf-8")
    return _search(_spec(2 * size), "--profile", "profile.toml")


def _suite(suffix: str, size: int) -> Command:
    """`changes` reads the whole suite and, where the catalogs are the same, runs none of it."""
    catalog = _json("catalog.json", [[{"name": name} for name in sorted({case["expected_target"] for case in _CASES})]])
    return ["changes", catalog, catalog, "--suite", _rows(f"suite.{suffix}", _cases(size))]


def _run(size: int) -> Command:
    return ["run", _rows("suite.jsonl", _cases(size)), "--catalog", SHOP]


def _gates(size: int) -> Command:
    run = lab.run_suite(_rows("suite.jsonl", _cases(10)), SHOP)
    Path("gates.toml").write_text('[[gate]]\nmetric = "mrr"\nmin = 0\n' * size, encoding="utf-8")
    return ["gate", run.run_id, "--gates", "gates.toml"]


def _rankings(size: int) -> Command:
    rankings = [{"id": case["id"], "candidates": [case["expected_target"]]} for case in _cases(size)]
    return ["import-rankings", _json("rankings.jsonl", rankings), *_run(size)[1:]]


def _traces(size: int) -> Command:
    """They are alike once they are scrubbed."""
    attempt = {"tool": "getOrder", "success": True, "time": "2026-01-31"}
    traces = (attempt | {"query": f"the order of u{n}@example.com"} for n in range(size))
    return ["traces", _json("traces.jsonl", traces), "--catalog", SHOP]


def _replay(conversations: int, turns: int) -> Command:
    spoken = [{"user": case["query"], "calls": [case["expected_target"]]} for case in _cases(conversations * turns)]
    written = ({"turns": spoken[start : start + turns]} for start in range(0, len(spoken), turns))
    return ["replay", _json("conversations.jsonl", written), "--catalog", SHOP]


def _results(size: int) -> Command:
    rows = [{"task": n // 2, "arm": "ab"[n % 2], "resolved": n % 3 > 0, "input_tokens": n % 97} for n in range(size)]
    return ["ab", _rows("results.csv", rows)]


def _bundle(size: int) -> Command:
    run = lab.run_suite(_rows("suite.jsonl", _cases(size)), SHOP, store="other.duckdb")
    app(["export", run.run_id, "-o", "run.toollab", "--store", "other.duckdb"], standalone_mode=False)
    return ["import", "run.toollab"]


KINDS = {
    "Operations in a JSON spec, `search`": Kind(500, lambda size: _search(_spec(size))),
    "Operations in a YAML spec, `catalog`": Kind(500, _yaml_spec),
    "Tools in a list, `search`": Kind(500, _tool_list),
    "Tools of one name and description, `catalog`": Kind(500, _alike),
    "Fields of a schema, `plan`": Kind(500, _fields),
    "Characters in each of 100 descriptions, `search`": Kind(5_000, _descriptions),
    "Characters in each of 10 queries, `run` with plans": Kind(4_000, _queries),
    "Aliases, overrides and edges, with their tools, `search`": Kind(200, _profile),
    **{
        f"Cases read from .{ending}": Kind(2_000, partial(_suite, ending))
        for ending in ("jsonl", "yaml", "csv", "xlsx")
    },
    "Cases, `run`": Kind(500, _run),
    "Rankings, `import-rankings`": Kind(500, _rankings),
    "Gates, `gate`": Kind(1_000, _gates),
    "Traces, `traces`": Kind(2_000, _traces),
    "Conversations, `replay`": Kind(50, lambda size: _replay(size, 4)),
    "Turns of one conversation, `replay`": Kind(100, lambda size: _replay(1, size)),
    "The same with `--mode grow`": Kind(100, lambda size: [*_replay(1, size), "--mode", "grow"]),
    "A/B rows, `ab`": Kind(1_000, _results),
    "Cases in a bundle, `import`": Kind(500, _bundle),
}
