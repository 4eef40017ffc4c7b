"""One contender on one catalog, in a process of its own. The job comes on standard input."""

import json
import resource
import sys
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.engines.contenders import CONTENDERS, Contender
from lab.errors import LabError

FEWEST_QUERIES = 10


def peak_megabytes() -> float:
    # On Linux, `ru_maxrss` starts at the parent's peak.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def run(contender: Contender, catalog: Path, queries: list[str], budget: float) -> dict[str, Any]:
    module, _, function = contender.adapter.partition(":")
    started = perf_counter()
    build = getattr(import_module(f"benchmarks.engines.adapters.{module}"), function)
    for name in contender.late_imports:
        import_module(name)
    imported = perf_counter()
    search = build(catalog) if contender.is_peer else build(catalog, contender.name)
    built = perf_counter()
    answers, seconds = [], []
    for query in queries:
        asked = perf_counter()
        answers.append(search(query))
        seconds.append(perf_counter() - asked)
        if len(answers) >= FEWEST_QUERIES and perf_counter() - built > budget:
            break
    start = {"imports": imported - started, "ready": built - imported, "first_answer": built - imported + seconds[0]}
    return {"start": start, "answers": answers, "seconds": seconds, "megabytes": peak_megabytes()}


def main() -> None:
    job = json.load(sys.stdin)
    contender = CONTENDERS[job["contender"]]
    try:
        result = run(contender, Path(job["catalog"]), job["queries"], job["budget"])
    except ImportError as error:
        needed = (("peers", contender.is_peer), ("semantic", contender.uses_model))
        extras = ",".join(extra for extra, is_needed in needed if is_needed)
        target = f"'.[{extras}]'" if extras else "."
        result = {"obstacle": f"{error.name} cannot be imported. Run `pip install {target}` in the lab's checkout."}
    except LabError as error:
        result = {"obstacle": str(error)}
    Path(job["result"]).write_text(json.dumps(result))


if __name__ == "__main__":
    main()
