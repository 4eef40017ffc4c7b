"""Measures the built-in engines beside the installed peers, on each set in a folder, and prints Markdown.

    python -m benchmarks.engines FOLDER [SET...] [--only PART]... [--engine NAME]...

A set is a folder with `catalog.json`, `suite.jsonl` and, optionally, `profile.toml`. The peers come with the `peers`
extra. Progress goes to standard error.
"""

import argparse
import os
import sys
import tempfile

from benchmarks.engines import ablation, cost, held_out, passes, producers, quality, scale, selector, stored
from benchmarks.engines.contenders import CONTENDERS, HYBRID, LEXICAL
from benchmarks.sets import find_sets, sets_parser
from lab.errors import LabError

NAMES = [name for name, contender in CONTENDERS.items() if not contender.with_evidence]
ON_OWN_ENGINES = {
    "ablation": ablation.report,
    "held-out": held_out.report,
    "selector": selector.report,
    "producers": producers.report,
}
PARTS = ("quality", "cost", "stored", "scale", *ON_OWN_ENGINES)
# ONNX Runtime reports by default, and reads its switch as it loads. ratel-ai would report through OpenTelemetry.
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true"}


def parse() -> argparse.Namespace:
    parser = sets_parser(__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=PARTS, metavar="PART", help=", ".join(PARTS))
    add("--engine", action="append", choices=NAMES, metavar="NAME", help=", ".join(NAMES))
    add("--budget", type=float, default=60, help="seconds of queries for a contender on a set (%(default)s)")
    add("--starts", type=int, default=3, help="start-ups to take the median of, within the budget (%(default)s)")
    add("--scale-tools", type=int, default=40_000, help="(%(default)s)")
    add("--scale-cases", type=int, default=10_000, help="(%(default)s)")
    arguments = parser.parse_intermixed_args()
    if min(arguments.scale_tools, arguments.scale_cases) < scale.STEP:
        parser.error(f"--scale-tools and --scale-cases must be {scale.STEP} or more")
    return arguments


def available(names: list[str]) -> list[str]:
    """Says why each of the others is skipped."""
    obstacles = {name: passes.obstacle(CONTENDERS[name]) for name in names}
    for name, obstacle in obstacles.items():
        if obstacle:
            print(f"Skipped {CONTENDERS[name].label}. {obstacle}\n")
    return [name for name in names if not obstacles[name]]


def measure(arguments: argparse.Namespace) -> None:
    sets, parts = find_sets(arguments.folder, arguments.sets), arguments.only or PARTS
    compares = "quality" in parts or "cost" in parts
    names = available([n for n in NAMES if n in (arguments.engine or NAMES) and (compares or n in (LEXICAL, HYBRID))])
    if compares and names:
        timed = "cost" in parts
        field = [c for c in CONTENDERS.values() if c.name in names and (timed or not c.with_evidence)]
        results = passes.run_all(field, sets, arguments.budget, arguments.starts if timed else 1)
        if "quality" in parts:
            quality.report(sets, results)
        if timed:
            cost.report(sets, results)
    # Before this process builds an engine, since Linux starts a child's peak memory at its parent's.
    if "stored" in parts and LEXICAL in names:
        stored.report(sets, max(arguments.starts, 1))
    if "scale" in parts and LEXICAL in names:
        scale.report(find_sets(arguments.folder), arguments.scale_tools, arguments.scale_cases)
    engines = [name for name in names if name in (LEXICAL, HYBRID)]
    for part, report in ON_OWN_ENGINES.items():
        if part in parts and engines:
            report(sets, engines)


def main() -> None:
    arguments = parse()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(NO_TELEMETRY, TOOLLAB_CACHE=cache)
        try:
            measure(arguments)
        except LabError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
