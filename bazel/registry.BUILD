# @spvlegal_deps, from the modules of the Bazel Central Registry. The tests and the package need the prefix instead.
[
    alias(
        name = name,
        actual = actual,
        visibility = ["//visibility:public"],
    )
    for name, actual in {
        "cli11": "@cli11",
        "core_grammar": "@spirv_headers//:spirv_core_grammar_unified1",
        "json": "@nlohmann_json//:json",
        "opencl_grammar": "@spirv_headers//:spirv_opencl_grammar_unified1",
        "spirv_headers": "@spirv_headers//:spirv_cpp_headers",
        "spirv_set_headers": "@spirv_headers//:spirv_common_headers",
        "spirv_tools": "@spirv_tools",
        "spirv_tools_opt": "@spirv_tools//:spirv_tools_opt",
        "utf8proc": "@utf8proc",
    }.items()
]
