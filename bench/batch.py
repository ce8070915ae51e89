#!/usr/bin/env python3
"""Times a batch of 1,000 small modules, copies of the corpus's kernels, on one thread and on two."""

import argparse
import itertools
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[1] / "testdata/corpus/opencl"
MODULES = 1000
RUNS = 5


def wall_seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="bazel-bin/cli/spvlegal", help="the command, with any flags")
    tool = shlex.split(parser.parse_args().tool)

    with tempfile.TemporaryDirectory() as scratch:
        inputs = [Path(scratch) / f"{number}.spv" for number in range(MODULES)]
        originals = sorted(path for path in KERNELS.glob("*/*.spv") if not path.parent.name.startswith("error_"))
        for copy, original in zip(inputs, itertools.cycle(originals), strict=False):
            shutil.copyfile(original, copy)
        one, two = (
            min(
                wall_seconds([*tool, *inputs, "--out-dir", f"{scratch}/{jobs}-{run}", "-j", jobs])
                for run in range(RUNS)
            )
            for jobs in ("1", "2")
        )
    print(f"{one:.2f} s on one thread, {two:.2f} s on two: {two / one:.0%}")


if __name__ == "__main__":
    main()
