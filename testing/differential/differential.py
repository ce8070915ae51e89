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
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from c_calls import generate_calls
from c_program import GROUP_SIZE, PRELUDE, WORK_ITEMS, Program, generate
from interpreter import Machine, UndefinedError, UnsupportedError

HERE = Path(__file__).resolve().parent
COMPILERS = ["clang22-O0", "clang22-O2", "llvm-spirv15-O0", "llvm-spirv15-O2"]
FORBID = ["--forbid", "Int8,Int16,Int64"]
BACK_END_FLAGS = ["--target=spirv64", "-mllvm", "--spirv-ext=+SPV_INTEL_function_pointers"]
TRANSLATOR_FLAG = "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_function_pointers"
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


def without_argument_attributes(module: bytes) -> bytes:
    """spirv-dis does not know this decoration of a call, which repeats what the callee's parameter says."""
    decorate, argument_attribute = 71, 6409
    words = memoryview(module).cast("I")
    kept, at = [words[:5]], 5
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        if opcode != decorate or words[at + 2] != argument_attribute:
            kept.append(words[at : at + length])
        at += length
    return b"".join(kept)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


DRIVER = digest(os.environ.get("VK_DRIVER_FILES", "").encode())[:8]


class Trial:
    """One program. Its folder is named by its text and keeps each step's result, so no step is ever done twice."""

    def __init__(self, program: Program, folders: Path, binaries: Path) -> None:
        self.program = program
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
        standard = f"-cl-std={self.program.standard}"
        flags = [compiler[-3:], standard, "-fno-strict-aliasing", "-w", "-fno-crash-diagnostics"]
        try:
            if compiler.startswith("clang22"):
                run(self.folder, "clang-22", *BACK_END_FLAGS, *flags, "-c", "test.cl", "-o", "new.spv")
            else:
                run(self.folder, "clang-15", "-target", "spir64", *flags, "-emit-llvm", "-c", "test.cl", "-o", "in.bc")
                run(self.folder, "llvm-spirv-15", TRANSLATOR_FLAG, "in.bc", "-o", "new.spv")
        except StepError as error:
            failure.write_text(str(error))
            raise
        (self.folder / "new.spv").rename(self.folder / module)
        return module

    def _fault_of_input(self, module: str) -> str:
        """Empty if the compiler's SPIR-V computes what the program does. Raises UnsupportedError."""
        try:
            (self.folder / "known.spv").write_bytes(without_argument_attributes((self.folder / module).read_bytes()))
            machine = Machine(run(self.folder, "spirv-dis", "--raw-id", "known.spv"))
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
            run(self.folder, self.tool, "--verify-each", *flags, module, "-o", "out.spv", "--reflect", "out.json")
        except StepError as error:
            return Verdict("refused" if str(error).startswith("status 1:") else "crashed", str(error))
        output = b"".join((self.folder / name).read_bytes() for name in ("out.spv", "out.json"))
        agreed = self.folder / f"{digest(output)}.{DRIVER}.agreed"
        try:
            if not agreed.exists() and run(self.folder, self.runner, "out.spv", "out.json") != self.expected:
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


def flags_for(program: Program, seed: int, compiler: str) -> list[str]:
    # Device addresses need these widths.
    forbids = (seed + COMPILERS.index(compiler)) % 3 == 0 and "physical" not in program.flags
    return [*program.flags, *(FORBID if forbids else [])]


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


def reduce(program: Program, seed: int, compiler: str, folders: Path, binaries: Path) -> tuple[Verdict, str]:
    """Deletes statements for as long as the verdict stays the same. Returns it, and what is left after the prelude."""

    def judge(lines: list[str]) -> Verdict:
        try:
            trial = Trial(replace(program, text=PRELUDE + "\n".join(lines) + "\n"), folders, binaries)
        except StepError as error:
            return Verdict("not a program", str(error))
        return trial.judge(compiler, flags_for(program, seed, compiler))

    lines = program.text.removeprefix(PRELUDE).splitlines()
    wanted = judge(lines).gist()
    for first, end in statements(list(lines)):
        shorter = lines[:first] + [""] * (end - first) + lines[end:]
        if shorter != lines and judge(shorter).gist() == wanted:
            lines = shorter
    lines = [line for line in lines if line]
    return judge(lines), "\n".join(lines)


def try_seed(
    program: Program, seed: int, compilers: list[str], rotate: bool, folders: Path, binaries: Path
) -> tuple[str, dict[str, Verdict]]:
    """Returns the name of the program's folder, and a verdict for each compiler that was tried."""
    try:
        trial = Trial(program, folders, binaries)
    except StepError as error:
        return "", {"gcc": Verdict("not a program", str(error))}
    first = seed % len(compilers) if rotate else 0
    verdicts = {}
    for compiler in compilers[first:] + compilers[:first]:
        verdicts[compiler] = trial.judge(compiler, flags_for(program, seed, compiler))
        if rotate and verdicts[compiler].kind not in COMPILERS_FAULT:
            break
    return trial.folder.name, verdicts


def try_seeds(
    make: Callable[[int], Program],
    seeds: range,
    compilers: list[str],
    rotate: bool,
    folders: Path,
    binaries: Path,
    jobs: int,
) -> bool:
    """Prints what did not agree, and the counts. Returns whether a fault may be ours."""
    counts: Counter[tuple[str, str]] = Counter()
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(lambda seed: try_seed(make(seed), seed, compilers, rotate, folders, binaries), seeds)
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
    parser.add_argument(
        "--calls", action="store_true", help="programs with function pointers, recursion and program-scope variables"
    )
    parser.add_argument("--optimize", action="store_true", help="legalize with -O, and odd seeds with -Os")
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

    def make(seed: int) -> Program:
        program = generate_calls(seed) if options.calls else generate(seed)
        goal = ("-Os" if seed % 2 else "-O",) if options.optimize else ()
        return replace(program, flags=(*program.flags, *goal))

    with tempfile.TemporaryDirectory() as scratch:
        folders = (options.keep or Path(scratch)).resolve()
        if not options.reduce:
            seeds = range(options.first, options.first + options.count)
            return int(try_seeds(make, seeds, compilers, options.rotate, folders, binaries, options.jobs))
        program = make(options.first)
        verdict, text = reduce(program, options.first, compilers[0], folders, binaries)
        print(f"{text}\n// {verdict.kind}. {verdict.detail}", *flags_for(program, options.first, compilers[0]))
        return int(verdict.kind not in NOT_OURS)


if __name__ == "__main__":
    sys.exit(main())
