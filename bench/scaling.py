#!/usr/bin/env python3
"""Measures how time, memory and output grow with the input, on the shapes of shapes.py and of make_inputs.py.

Needs spirv-as, glslang and GNU time on PATH.
"""

import argparse
import random
import resource
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import make_inputs
import shapes

DEFAULT_TOOL = "bazel-bin/cli/spvlegal --no-validate"
RUNS = 7
HLSL_SHAPES = {shape.__name__: shape for shape in make_inputs.SHAPES}
INSTRUCTIONS_PER_HLSL_SCALE = 10_000
SHAPES = [*HLSL_SHAPES, *shapes.SHAPES]


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    megabytes: float
    input_bytes: int
    output_bytes: int


def make(name: str, size: int, module: Path, *glslang_flags: str) -> None:
    rng = random.Random(1)
    if name in HLSL_SHAPES:
        source = module.with_suffix(".hlsl")
        source.write_text("\n".join(HLSL_SHAPES[name](rng, size // INSTRUCTIONS_PER_HLSL_SCALE)) + "\n")
        make_inputs.compile_relaxed(source, module, *glslang_flags)
    else:
        text = "\n".join(shapes.SHAPES[name](rng, size))
        subprocess.run(["spirv-as", "--target-env", "spv1.5", "-", "-o", module], input=text, text=True, check=True)


def measure(tool: list[str], module: Path) -> Cost:
    """The least CPU time of a few runs, and the peak memory."""
    output, report = module.with_suffix(".out"), module.with_suffix(".time")
    command = [*tool, str(module), "-o", str(output)]
    subprocess.run(["time", "-f", "%M", "-o", report, *command], check=True)
    times = []
    for _ in range(RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return Cost(min(times) * 1000, int(report.read_text()) / 1024, module.stat().st_size, output.stat().st_size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL, help="the command, with any flags")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="in instructions")
    parser.add_argument("--keep", type=Path, help="a folder to leave the modules in")
    parser.add_argument("shapes", nargs="*", help=f"some of: {', '.join(SHAPES)}")
    options = parser.parse_args()

    print(f"{'shape':<16}{'size':>9}{'ms':>9}{'growth':>8}{'MB':>7}{'growth':>8}{'out/in':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.shapes or SHAPES:
            previous = None
            for size in options.sizes:
                module = (options.keep or Path(scratch)) / f"{name}-{size}.spv"
                if not module.exists():
                    make(name, size, module)
                cost = measure(shlex.split(options.tool), module)
                time_growth = f"{cost.milliseconds / previous.milliseconds:.1f}" if previous else ""
                memory_growth = f"{cost.megabytes / previous.megabytes:.1f}" if previous else ""
                print(
                    f"{name:<16}{size:>9}{cost.milliseconds:>9.1f}{time_growth:>8}{cost.megabytes:>7.0f}"
                    f"{memory_growth:>8}{cost.output_bytes / cost.input_bytes:>8.2f}",
                    flush=True,
                )
                previous = cost
    return 0


if __name__ == "__main__":
    sys.exit(main())
