#!/usr/bin/env python3
"""Compiles random programs to SPIR-V, legalizes them, runs them on Vulkan, and compares with a native run.

The compilers have faults of their own. So after a failure their SPIR-V is also run in an interpreter,
without spvlegal: if that does not give the program's result either, the fault is theirs.

Needs gcc, clang-22, clang-15, llvm-spirv-15 and spirv-dis, a Vulkan driver, and
`./bazelw build //cli:spvlegal //testing/differential:run_kernel`. Exits with 1 if a fault may be ours.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from c_program import GROUP_SIZE, PRELUDE, WORK_ITEMS, Program, generate
from interpreter import Machine, UndefinedError, UnsupportedError

HERE = Path(__file__).resolve().parent
COMPILERS = ["clang22-O0", "clang22-O2", "llvm-spirv15-O0", "llvm-spirv15-O2"]
FORBID = ["--forbid", "Int8,Int16,Int64"]
TIMEOUT_SECONDS = 120
ARGUMENT = 0x9E3779B9
NOT_OURS = ("agrees", "compiler failed", "compiler is wrong")


class StepError(Exception):
    """A program that failed, with the first line that it printed."""


@dataclass(frozen=True)
class Verdict:
    kind: str
    detail: str = ""

    def gist(self) -> tuple[str, str]:
        return self.kind, re.sub(r"`[^`]*`|'[^']*'|\d+", "", self.detail)


def memory_contents(seed: int) -> bytes:
    """As run_kernel.cc fills a buffer."""
    data, state = bytearray(), seed
    for _ in range(4096):
        state = (state * 1664525 + 1013904223) % (1 << 32)
        data += (state ^ state >> 16).to_bytes(4, "little")
    return bytes(data)


def run(folder: Path, *command: str | Path) -> str:
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise StepError("timeout") from error
    if done.returncode != 0:
        first_line = next((line for line in done.stderr.splitlines() if "error" in line), done.stderr.split("\n")[0])
        raise StepError(f"status {done.returncode}: {first_line}")
    return done.stdout


class Trial:
    """One program in a folder of its own."""

    def __init__(self, program: Program, folder: Path, binaries: Path) -> None:
        self.standard = program.standard
        self.folder = folder
        self.tool = binaries / "cli/spvlegal"
        self.runner = binaries / "testing/differential/run_kernel"
        (folder / "test.cl").write_text(program.text)
        # The sanitizer checks the generator: a program with undefined behaviour stops the run.
        checks = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "-Werror=return-type"]
        run(
            folder,
            "gcc",
            "-xc",
            "test.cl",
            f"-I{HERE}",
            "-fno-strict-aliasing",
            *checks,
            "-shared",
            "-fPIC",
            "-o",
            "c.so",
        )
        self.expected = run(folder, self.runner, "c.so")

    def _compile(self, compiler: str) -> None:
        flags = [compiler[-3:], f"-cl-std={self.standard}", "-fno-strict-aliasing", "-w", "-fno-crash-diagnostics"]
        if compiler.startswith("clang22"):
            run(self.folder, "clang-22", "--target=spirv64", *flags, "-c", "test.cl", "-o", "in.spv")
        else:
            run(self.folder, "clang-15", "-target", "spir64", *flags, "-emit-llvm", "-c", "test.cl", "-o", "in.bc")
            run(
                self.folder,
                "llvm-spirv-15",
                "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers",
                "in.bc",
                "-o",
                "in.spv",
            )

    def _fault_of_input(self) -> str:
        """Empty if the compiler's SPIR-V computes what the program does. Raises UnsupportedError."""
        try:
            machine = Machine(run(self.folder, "spirv-dis", "--raw-id", "in.spv"))
            size = len(self.expected.split()) * 4
            buffers = [machine.allocate(each) for each in (bytes(size), memory_contents(1), memory_contents(2))]
            for first_id in range(0, WORK_ITEMS, GROUP_SIZE):
                machine.run_group([*buffers, ARGUMENT], first_id, GROUP_SIZE)
        except UndefinedError as error:
            return str(error)
        except (StepError, LookupError, TypeError, ValueError) as error:
            raise UnsupportedError(f"the module is not understood: {error!r}") from error
        words = [f"{word:x}" for word in machine.bytes_at(buffers[0], size).cast("I")]
        return "" if words == self.expected.split() else "it computes something else"

    def _legalize_and_run(self, flags: list[str]) -> Verdict:
        try:
            run(self.folder, self.tool, "--verify-each", *flags, "in.spv", "-o", "out.spv")
        except StepError as error:
            return Verdict("refused" if str(error).startswith("status 1:") else "crashed", str(error))
        try:
            return Verdict("agrees" if run(self.folder, self.runner, "out.spv") == self.expected else "differs")
        except StepError as error:
            return Verdict("driver failed", str(error))

    def judge(self, compiler: str, flags: list[str]) -> Verdict:
        try:
            self._compile(compiler)
        except StepError as error:
            return Verdict("compiler failed", str(error))
        verdict = self._legalize_and_run(flags)
        if verdict.kind in ("agrees", "crashed"):
            return verdict
        try:
            fault = self._fault_of_input()
        except UnsupportedError as error:
            return Verdict(f"{verdict.kind}, with no second opinion", f"{verdict.detail} ({error})")
        return Verdict("compiler is wrong", fault) if fault else verdict


def flags_for(seed: int, compiler: str) -> list[str]:
    return FORBID if (seed + COMPILERS.index(compiler)) % 3 == 0 else []


def statements(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The range of lines of each statement, last first, so that uses go before their declarations."""
    openings: list[int] = []
    ranges = []
    for number, line in enumerate(lines):
        balance = line.count("{") - line.count("}")
        if balance > 0:
            openings.append(number)
        elif balance < 0:
            ranges.append((openings.pop(), number + 1))
        elif not line.strip().startswith("}"):
            ranges.append((number, number + 1))
    return reversed(ranges)


def reduce(seed: int, compiler: str, binaries: Path, folder: Path) -> Verdict:
    """Deletes statements for as long as the verdict stays the same, and leaves the files in `folder`."""
    program = generate(seed)

    def judge(lines: list[str]) -> Verdict:
        try:
            trial = Trial(Program(PRELUDE + "\n".join(lines) + "\n", program.standard), folder, binaries)
        except StepError as error:
            return Verdict("not a program", str(error))
        return trial.judge(compiler, flags_for(seed, compiler))

    lines = program.text.removeprefix(PRELUDE).splitlines()
    wanted = judge(lines).gist()
    for first, end in statements(list(lines)):
        shorter = lines[:first] + [""] * (end - first) + lines[end:]
        if shorter != lines and judge(shorter).gist() == wanted:
            lines = shorter
    return judge([line for line in lines if line])


def try_seed(seed: int, compilers: list[str], binaries: Path) -> list[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            trial = Trial(generate(seed), Path(folder), binaries)
        except StepError as error:
            return [Verdict("not a program", str(error))] * len(compilers)
        return [trial.judge(compiler, flags_for(seed, compiler)) for compiler in compilers]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="how many programs")
    parser.add_argument("--compiler", choices=COMPILERS, action="append", help="only this one")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the files of one seed and compiler here")
    parser.add_argument("--reduce", action="store_true", help="with --keep: make the program small first")
    parser.add_argument("--binaries", type=Path, default=HERE.parents[1] / "bazel-bin", metavar="DIR")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    options = parser.parse_args()
    compilers, binaries = options.compiler or COMPILERS, options.binaries.resolve()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        if options.reduce:
            verdict = reduce(options.first, compilers[0], binaries, options.keep)
        else:
            trial = Trial(generate(options.first), options.keep, binaries)
            verdict = trial.judge(compilers[0], flags_for(options.first, compilers[0]))
        print(verdict.kind, verdict.detail, *flags_for(options.first, compilers[0]))
        return int(verdict.kind not in NOT_OURS)

    counts: Counter[tuple[str, str]] = Counter()
    seeds = range(options.first, options.first + options.count)
    with ThreadPoolExecutor(options.jobs) as pool:
        for seed, verdicts in zip(
            seeds, pool.map(lambda each: try_seed(each, compilers, binaries), seeds), strict=True
        ):
            for compiler, verdict in zip(compilers, verdicts, strict=True):
                counts[compiler, verdict.kind] += 1
                if verdict.kind != "agrees":
                    print(f"{seed} {compiler}: {verdict.kind}. {verdict.detail}", flush=True)
    for (compiler, kind), count in sorted(counts.items()):
        print(f"{count:6} {compiler:16} {kind}")
    return int(any(kind not in NOT_OURS for _, kind in counts))


if __name__ == "__main__":
    sys.exit(main())
