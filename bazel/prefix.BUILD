# @spvlegal_deps, from an installed prefix.
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files(["vk.xml"])

filegroup(
    name = "shipped_libraries",
    srcs = [
        "lib/libSPIRV-Tools.so",
        "lib/libSPIRV-Tools-opt.so",
        "lib/libutf8proc.so.3",
    ],
)

filegroup(
    name = "licenses",
    srcs = glob(
        ["licenses/*/*"],
        allow_empty = True,
    ),
)

filegroup(
    name = "core_grammar",
    srcs = ["include/spirv/unified1/spirv.core.grammar.json"],
)

filegroup(
    name = "opencl_grammar",
    srcs = ["include/spirv/unified1/extinst.opencl.std.100.grammar.json"],
)

cc_library(
    name = "spirv_headers",
    hdrs = ["include/spirv/unified1/spirv.hpp"],
    deps = [":spirv_set_headers"],
)

# Those of the extended instruction sets.
cc_library(
    name = "spirv_set_headers",
    hdrs = glob(["include/spirv/unified1/*.h"]),
    includes = ["include"],
)

# In one target, since each would give the loader two more folders to search at every start.
cc_library(
    name = "libraries",
    srcs = [":shipped_libraries"],
)

cc_library(
    name = "spirv_tools",
    hdrs = glob(["include/spirv-tools/*"]),
    includes = ["include"],
    deps = [":libraries"],
)

cc_library(
    name = "spirv_tools_opt",
    deps = [":libraries"],
)

cc_library(
    name = "utf8proc",
    hdrs = ["include/utf8proc.h"],
    includes = ["include"],
    deps = [":libraries"],
)

cc_library(
    name = "cli11",
    hdrs = glob(["include/CLI/**"]),
    includes = ["include"],
)

cc_library(
    name = "json",
    hdrs = glob(["include/nlohmann/**"]),
    includes = ["include"],
)

cc_library(
    name = "pcre2",
    srcs = ["lib/libpcre2-8.so.0"],
    hdrs = ["include/pcre2.h"],
    includes = ["include"],
)

# GoogleTest and lavapipe need a newer C++ library than some systems have.
cc_library(
    name = "libstdcxx",
    srcs = ["lib/libstdc++.so.6"],
)

cc_library(
    name = "gtest",
    srcs = glob([
        "lib/libgmock.so.*",
        "lib/libgtest.so.*",
    ]),
    hdrs = glob([
        "include/gmock/**",
        "include/gtest/**",
    ]),
    includes = ["include"],
    deps = [":libstdcxx"],
)

cc_library(
    name = "gtest_main",
    srcs = glob(["lib/libgtest_main.so.*"]),
    deps = [":gtest"],
)

cc_library(
    name = "vulkan_headers",
    hdrs = glob([
        "include/vk_video/*",
        "include/vulkan/*.h",
    ]),
    includes = ["include"],
)

cc_library(
    name = "vulkan",
    srcs = ["lib/libvulkan.so.1"],
    deps = [
        ":libstdcxx",
        ":vulkan_headers",
    ],
)
