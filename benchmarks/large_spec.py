"""Times the commands on one large API spec, as JSON and as YAML.

    python -m benchmarks.large_spec SPEC.json [OTHER...]

The suite asks for each operation by its description. Each OTHER file is only loaded.
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import yaml

from benchmarks.measuring import Measured, toollab
from benchmarks.tables import table


def write_as_yaml(spec: Path, target: Path) -> None:
    target.write_text(yaml.dump(json.loads(spec.read_bytes()), Dumper=yaml.CSafeDumper), encoding="utf-8")


def row(command: str, file: Path, measured: Measured) -> tuple[str, ...]:
    size = f"{file.stat().st_size / 1e6:.0f}"
    return (
        command,
        file.name,
        size,
        f"{measured.seconds:.1f}",
        f"{measured.cpu_seconds:.1f}",
        f"{measured.megabytes:.0f}",
    )


def main() -> None:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    spec, *others = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        as_yaml, suite = Path(scratch, f"{spec.stem}.yaml"), Path(scratch, "suite.jsonl")
        with ProcessPoolExecutor(1) as pool:  # or the commands would inherit this peak of memory
            pool.submit(write_as_yaml, spec, as_yaml).result()
        loaded = toollab("catalog", spec)
        tools = loaded.document["tools"]
        cases = ({"query": tool["description"][:80] or tool["name"], "expected_target": tool["name"]} for tool in tools)
        suite.write_text("\n".join(map(json.dumps, cases)), encoding="utf-8")
        run = toollab("run", suite, "--catalog", spec, "--store", f"{scratch}/lab.duckdb")
        rows = [
            row(f"`catalog`, {len(tools):,} tools", spec, loaded),
            row("`search`", spec, toollab("search", "list the open issues", "--catalog", spec)),
            row(f"`run`, {len(tools):,} cases", spec, run),
            *(row("`catalog`", file, toollab("catalog", file)) for file in (as_yaml, *others)),
        ]
        table(("Command", "File", "Its MB", "Seconds", "CPU seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main()
