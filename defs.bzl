"""spvlegal's rules. docs/bazel.md has the set-up and examples."""

load("//bazel:embed.bzl", _spirv_cc_library = "spirv_cc_library")
load("//bazel:legalize.bzl", _SpirvInfo = "SpirvInfo", _spirv_legalize = "spirv_legalize")
load("//bazel:passes.bzl", "DRIVER_DEPS")
load("//bazel/toolchain:toolchain.bzl", _spvlegal_toolchain = "spvlegal_toolchain")

SpirvInfo = _SpirvInfo
spirv_legalize = _spirv_legalize
spirv_cc_library = _spirv_cc_library
spvlegal_toolchain = _spvlegal_toolchain
SPVLEGAL_DRIVER_DEPS = DRIVER_DEPS
