#!/usr/bin/env python3
"""Compares debug info's share of the time with its share of the input's words.

Needs glslang and GNU time on PATH.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from scaling import DEFAULT_TOOL, HLSL_SHAPES, make, measure

SIZE = 100_000
NO_DEBUG_INFO = "-g0"
LEVELS = {"lines": "-g", "DebugInfo": "-gVS"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL, help="the command, with any flags")
    tool = shlex.split(parser.parse_args().tool)

    print(f"{'shape':<16}{'debug info':<12}{'of the words':>13}{'of the time':>13}")
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch) / "module.spv"
        for name in HLSL_SHAPES:
            make(name, SIZE, module, NO_DEBUG_INFO)
            bare = measure(tool, module)
            for level, flag in LEVELS.items():
                make(name, SIZE, module, flag)
                full = measure(tool, module)
                words, time = 1 - bare.input_bytes / full.input_bytes, 1 - bare.milliseconds / full.milliseconds
                print(f"{name:<16}{level:<12}{words:>13.0%}{time:>13.0%}", flush=True)


if __name__ == "__main__":
    main()
