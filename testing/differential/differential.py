#!/usr/bin/env python3
"""Compiles random programs to SPIR-V, legalizes them, runs them on Vulkan, and compares with a native run.

The compilers have faults of their own. So after a failure their SPIR-V is also run in an interpreter,
without spvlegal: if that does not give the program's result either, the fault is theirs.

Needs gcc, clang-22, clang-15, llvm-spirv-15 and spirv-dis, a Vulkan driver, and
`./bazelw build //cli:spvlegal //testing/differential:run_kernel`. Exits with 1 if a fault may be ours.
"""

from __future__ import annotations

import argparse
import hashlib
import os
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
ODD_WIDTHS = "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers"
# The sanitizer checks the generator: a program with undefined behaviour stops the run.
CHECKS = ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error", "-Werror=return-type"]
# Without the second, gcc 12 turns 0 - (float)n into a negation, which gives -0 for 0.
STRICT_FLOATS = ["-ffp-contract=off", "-frounding-math"]
NATIVE_FLAGS = [*CHECKS, *STRICT_FLOATS, "-fno-strict-aliasing", "-shared", "-fPIC", "-lm"]
TIMEOUT_SECONDS = 600
ARGUMENT = 0x9E3779B9
COMPILERS_FAULT = ("compiler failed", "compiler is wrong")
NOT_OURS = ("agrees", *COMPILERS_FAULT)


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


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


DRIVER = digest(os.environ.get("VK_DRIVER_FILES", "").encode())[:8]


class Trial:
    """One program. Its folder is named by its text and keeps each step's result, so no step is ever done twice."""

    def __init__(self, program: Program, folders: Path, binaries: Path) -> None:
        self.standard = program.standard
        self.folder = folders / digest(program.text.encode())
        self.tool = binaries / "cli/spvlegal"
        self.runner = binaries / "testing/differential/run_kernel"
        self.folder.mkdir(parents=True, exist_ok=True)
        answer = self.folder / "expected.txt"
        if not answer.exists():
            (self.folder / "test.cl").write_text(program.text)
            run(self.folder, "gcc", "-xc", "test.cl", f"-I{HERE}", *NATIVE_FLAGS, "-o", "c.so")
            answer.write_text(run(self.folder, self.runner, "c.so"))
            (self.folder / "c.so").unlink()
        self.expected = answer.read_text()

    def _compile(self, compiler: str) -> str:
        """Returns the name of the module."""
        module, failure = f"{compiler}.spv", self.folder / f"{compiler}.error"
        if failure.exists():
            raise StepError(failure.read_text())
        if (self.folder / module).exists():
            return module
        flags = [compiler[-3:], f"-cl-std={self.standard}", "-fno-strict-aliasing", "-w", "-fno-crash-diagnostics"]
        try:
            if compiler.startswith("clang22"):
                run(self.folder, "clang-22", "--target=spirv64", *flags, "-c", "test.cl", "-o", "new.spv")
            else:
                run(self.folder, "clang-15", "-target", "spir64", *flags, "-emit-llvm", "-c", "test.cl", "-o", "in.bc")
                run(self.folder, "llvm-spirv-15", ODD_WIDTHS, "in.bc", "-o", "new.spv")
        except StepError as error:
            failure.write_text(str(error))
            raise
        (self.folder / "new.spv").rename(self.folder / module)
        return module

    def _fault_of_input(self, module: str) -> str:
        """Empty if the compiler's SPIR-V computes what the program does. Raises UnsupportedError."""
        try:
            machine = Machine(run(self.folder, "spirv-dis", "--raw-id", module))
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

    def _legalize_and_run(self, module: str, flags: list[str]) -> Verdict:
        try:
            run(self.folder, self.tool, "--verify-each", *flags, module, "-o", "out.spv")
        except StepError as error:
            return Verdict("refused" if str(error).startswith("status 1:") else "crashed", str(error))
        agreed = self.folder / f"{digest((self.folder / 'out.spv').read_bytes())}.{DRIVER}.agreed"
        try:
            if not agreed.exists() and run(self.folder, self.runner, "out.spv") != self.expected:
                return Verdict("differs")
        except StepError as error:
            return Verdict("driver failed", str(error))
        agreed.touch()
        return Verdict("agrees")

    def judge(self, compiler: str, flags: list[str]) -> Verdict:
        try:
            module = self._compile(compiler)
        except StepError as error:
            return Verdict("compiler failed", str(error))
        verdict = self._legalize_and_run(module, flags)
        # The program compares pointers into `a` and `b`, which only the host knows to be distinct.
        if "error[may-overlap]" in verdict.detail:
            verdict = self._legalize_and_run(module, [*flags, "--assume-distinct-buffers"])
        if verdict.kind in ("agrees", "crashed"):
            return verdict
        try:
            fault = self._fault_of_input(module)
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


def reduce(seed: int, compiler: str, folders: Path, binaries: Path) -> tuple[Verdict, str]:
    """Deletes statements for as long as the verdict stays the same. Returns it, and what is left after the prelude."""
    program = generate(seed)

    def judge(lines: list[str]) -> Verdict:
        try:
            trial = Trial(Program(PRELUDE + "\n".join(lines) + "\n", program.standard), folders, binaries)
        except StepError as error:
            return Verdict("not a program", str(error))
        return trial.judge(compiler, flags_for(seed, compiler))

    lines = program.text.removeprefix(PRELUDE).splitlines()
    wanted = judge(lines).gist()
    for first, end in statements(list(lines)):
        shorter = lines[:first] + [""] * (end - first) + lines[end:]
        if shorter != lines and judge(shorter).gist() == wanted:
            lines = shorter
    lines = [line for line in lines if line]
    return judge(lines), "\n".join(lines)


def try_seed(
    seed: int, compilers: list[str], rotate: bool, folders: Path, binaries: Path
) -> tuple[str, dict[str, Verdict]]:
    """Returns the name of the program's folder, and a verdict for each compiler that was tried."""
    try:
        trial = Trial(generate(seed), folders, binaries)
    except StepError as error:
        return "", {"gcc": Verdict("not a program", str(error))}
    first = seed % len(compilers) if rotate else 0
    verdicts = {}
    for compiler in compilers[first:] + compilers[:first]:
        verdicts[compiler] = trial.judge(compiler, flags_for(seed, compiler))
        if rotate and verdicts[compiler].kind not in COMPILERS_FAULT:
            break
    return trial.folder.name, verdicts


def try_seeds(seeds: range, compilers: list[str], rotate: bool, folders: Path, binaries: Path, jobs: int) -> bool:
    """Prints what did not agree, and the counts. Returns whether a fault may be ours."""
    counts: Counter[tuple[str, str]] = Counter()
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(lambda seed: try_seed(seed, compilers, rotate, folders, binaries), seeds)
        for seed, (folder, verdicts) in zip(seeds, results, strict=True):
            for compiler, verdict in verdicts.items():
                counts[compiler, verdict.kind] += 1
                if verdict.kind != "agrees":
                    print(f"{seed} {compiler} ({folder}): {verdict.kind}. {verdict.detail}", flush=True)
    for (compiler, kind), count in sorted(counts.items()):
        print(f"{count:6} {compiler:16} {kind}")
    return any(kind not in NOT_OURS for _, kind in counts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="how many programs")
    parser.add_argument("--compiler", choices=COMPILERS, action="append", help="only this one")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the files here; a later run repeats only what has changed"
    )
    parser.add_argument(
        "--rotate", action="store_true", help="one compiler for each seed, in turn; the next if that one is at fault"
    )
    parser.add_argument("--reduce", action="store_true", help="print the smallest program with the seed's verdict")
    parser.add_argument("--binaries", type=Path, default=HERE.parents[1] / "bazel-bin", metavar="DIR")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    options = parser.parse_args()
    compilers, binaries = options.compiler or COMPILERS, options.binaries.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folders = (options.keep or Path(scratch)).resolve()
        if not options.reduce:
            seeds = range(options.first, options.first + options.count)
            return int(try_seeds(seeds, compilers, options.rotate, folders, binaries, options.jobs))
        verdict, text = reduce(options.first, compilers[0], folders, binaries)
        print(f"{text}\n// {verdict.kind}. {verdict.detail}", *flags_for(options.first, compilers[0]))
        return int(verdict.kind not in NOT_OURS)


if __name__ == "__main__":
    sys.exit(main())
