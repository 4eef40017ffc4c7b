"""Fuzzes one reader with atheris, which follows the coverage of `lab`. It is no part of CI.

    pip install atheris
    python -m benchmarks.fuzzing READER [SECONDS]

Any exception but LabError is a finding, and so is an input that takes 10 s or 2 GB. The input of each goes to
.toollab/fuzzing, and the search goes on after an exception.
"""

import os
import random
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lab"]):
    from benchmarks.fuzzing.mutation import reshaped
    from benchmarks.fuzzing.targets import TARGETS
    from lab.errors import LabError

FINDINGS = Path(".toollab/fuzzing")


def main() -> None:
    if not sys.argv[1:] or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one of: {', '.join(TARGETS)}.")
    name, seconds = sys.argv[1], (sys.argv[2:] or ["60"])[0]
    read, seeds = TARGETS[name]
    seen = set()

    def attempt(data: bytes) -> None:
        try:
            read(data)
        except LabError as error:
            str(error).encode()
        except Exception as error:  # noqa: BLE001 - each is a finding
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{name}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}") not in seen:
                seen.add(kind)
                (FINDINGS / kind).write_bytes(data)
                print(f"Finding {kind}", *traceback.format_exception(error, limit=-4), sep="\n", flush=True)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        return (reshaped(data, random.Random(seed)) or atheris.Mutate(data, most))[:most]

    FINDINGS.mkdir(parents=True, exist_ok=True)
    corpus = tempfile.mkdtemp(prefix=f"{name}-corpus-", dir=FINDINGS)
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=20000", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup(
        [name, *options, f"-artifact_prefix={FINDINGS}{os.sep}{name}-", corpus], attempt, custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
