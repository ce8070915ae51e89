#!/usr/bin/env python3
"""Measures how a default run's cost grows on OpenCL C as generators and large projects write it.

Each shape is compiled at two sizes, ten times apart, by clang-15 and llvm-spirv-15 at -O0. Time is the tool's CPU time,
the best of three runs (a run over two seconds is not repeated). An output's growth is set against its input's.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MOST_TIME, MOST_OUTPUT = 20.0, 1.5


def each(n: int, line: Callable[[int], str]) -> str:
    return "".join(line(i) + "\n" for i in range(n))


def else_if_chain(n: int) -> str:
    arms = each(n, lambda i: f"if (x < {i}.5f) c[{i}] = x; else")
    return f"kernel void k(global float* c) {{ float x = c[0];\n{arms} c[1] = 0; c[2] += 1; }}"


def decision_table(n: int) -> str:
    return f"kernel void k(global int* c) {{ int x = c[0]; c[1] = {each(n, lambda i: f'x < {3 * i} ? c[{i}] :')} 0; }}"


def state_machine(n: int) -> str:
    def state(i: int) -> str:
        jumps = f"case 1: goto s{(i * 7 + 1) % n}; case 2: goto s{(i * 13 + 5) % n};"
        return f"s{i}: a += {i}; switch (c[i++]) {{ {jumps} case 3: break; default: goto end; }}"

    return f"kernel void k(global int* c) {{ int i = 0, a = 0;\n{each(n, state)} end: c[0] = a; }}"


def around_locals(n: int, middle: str) -> str:
    loads, stores = each(n, lambda i: f"int v{i} = c[{i}];"), each(n, lambda i: f"c[{i}] = v{i};")
    return f"kernel void k(global int* c) {{\n{loads}{middle}{stores}}}"


def live_variables(n: int) -> str:
    cases = each(n, lambda i: f"case {i}: v{i} += v{(i + 1) % n}; if (v{i} == 3) goto out; break;")
    return around_locals(n, f"for (int p = 0; p < c[0]; p++) switch (c[p]) {{\n{cases}}} out:\n")


def table_of_addresses(n: int) -> str:
    table = f"int* t[] = {{ {each(n, lambda i: f'&v{i},')} }};\n"
    return around_locals(n, table + each(n, lambda i: f"*t[c[{i}]] += {i};"))


def chosen_buffer(n: int) -> str:
    parameters = "".join(f", global int* b{i}" for i in range(n))
    choice = f"switch (w) {{ {each(n, lambda i: f'case {i}: p = b{i}; break;')} }}"
    accesses = each(n, lambda i: f"p[{i}] += p[w + {i}];")
    return f"kernel void k(global int* p, int w{parameters}) {{ {choice}\n{accesses} }}"


def kernels_on_one_library(n: int) -> str:
    helpers = each(n, lambda i: f"float h{i + 1}(global float* p) {{ p[{i}] += 1; return h{i}(p + 1); }}")
    kernels = each(n, lambda i: f"kernel void k{i}(global float* a) {{ a[0] = h{n}(a + {i}); }}")
    return f"float h0(global float* p) {{ return *p; }}\n{helpers}{kernels}"


def kernels_of_many_signatures(n: int) -> str:
    def kernel(i: int) -> str:
        others = "".join(f"global int* b{j}, " for j in range(i % 4))
        body = f"float* all[] = {{a, a + 1}}; a[0] = h{n}(all[{i} < *a]);"
        return f"kernel void k{i}({others}global float* a) {{ {body} }}"

    helpers = each(n, lambda i: f"float h{i + 1}(float* p) {{ p[{i}] += 1; return h{i}(p + 1); }}")
    return f"float h0(float* p) {{ return *p; }}\n{helpers}{each(n, kernel)}"


def table_of_buffers(n: int) -> str:
    parameters = "".join(f", global int* b{i}" for i in range(n))
    table = f"global int* t[] = {{ {each(n, lambda i: f'b{i},')} }};\n"
    return f"kernel void k(global int* c{parameters}) {{ {table}{each(n, lambda i: f't[c[{i}]][c[0]] += {i};')} }}"


def ever_more_roots(n: int) -> str:
    return around_locals(n, "int* p = &v0;\n" + each(n, lambda i: f"if (c[{i}] == 1) p = &v{i}; *p += {i};"))


def temporaries_in_cases(n: int) -> str:
    cases = each(n, lambda i: f"case {i}: {{ int t = c[{i}]; if (t > 3) t *= t; c[{i + 1}] = t; break; }}")
    return f"kernel void k(global int* c) {{ for (int p = 0; p < c[0]; p++) switch (c[p]) {{\n{cases}}} }}"


SHAPES = {
    else_if_chain: 100,
    decision_table: 50,
    state_machine: 100,
    live_variables: 50,
    table_of_addresses: 15,
    chosen_buffer: 20,
    kernels_on_one_library: 30,
    kernels_of_many_signatures: 30,
    table_of_buffers: 20,
    ever_more_roots: 30,
    temporaries_in_cases: 100,
}


def compile_kernel(source: str, module: Path) -> None:
    bitcode = module.with_suffix(".bc")
    flags = ["-target", "spir64", "-x", "cl", "-cl-std=CL2.0", "-O0", "-w", "-emit-llvm", "-c"]
    subprocess.run(["clang-15", *flags, "-", "-o", bitcode], input=source, text=True, check=True)
    subprocess.run(["llvm-spirv-15", bitcode, "-o", module], check=True)


def measure(tool: list[str], module: Path) -> tuple[float, int, int]:
    """CPU seconds, and the bytes of the input and of the output."""
    output = module.with_suffix(".out")
    command = [*tool, str(module), "-o", str(output)]
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            sys.exit(f"failed: {shlex.join(command)}")
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times), module.stat().st_size, output.stat().st_size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="bazel-bin/cli/spvlegal", help="the legalizer's command, with any flags")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs from run to run")
    arguments = parser.parse_args()
    missed = 0
    print(f"{'shape':28}{'ms':>8}{'ms at 10x':>11}{'time':>8}{'output':>8}{'input':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for shape, n in SHAPES.items():
            costs = []
            for scale in (1, 10):
                module = folder / f"{shape.__name__}.{scale}.spv"
                if not module.exists():
                    compile_kernel(shape(scale * n), module)
                costs.append(measure(shlex.split(arguments.tool), module))
            small, large = costs
            time, given, made = (b / a for a, b in zip(small, large, strict=True))
            missed += time > MOST_TIME or made > MOST_OUTPUT * given
            growth = f"{time:7.1f}x{made:7.1f}x{given:7.1f}x"
            print(f"{shape.__name__:28}{small[0] * 1e3:8.1f}{large[0] * 1e3:11.1f}{growth}")
    print(f"{missed} of {len(SHAPES)} shapes grow past {MOST_TIME:.0f}x in time or {MOST_OUTPUT}x the input in size")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
