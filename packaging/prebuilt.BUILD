# The BUILD file for an unpacked package. docs/bazel.md shows its use.
load("@spvlegal//:defs.bzl", "spvlegal_toolchain")

spvlegal_toolchain(
    name = "toolchain",
    data = glob(["lib/*.so*"]),
    tool = "bin/spvlegal",
)
