"""Which spvlegal the rules run."""

TOOLCHAIN_TYPE = Label("//bazel/toolchain:type")

def _tool_impl(ctx):
    return [platform_common.ToolchainInfo(tool = ctx.attr.tool[DefaultInfo].files_to_run, data = ctx.files.data)]

_tool = rule(
    implementation = _tool_impl,
    attrs = {
        "data": attr.label_list(allow_files = True, cfg = "exec"),
        "tool": attr.label(allow_files = True, cfg = "exec", executable = True, mandatory = True),
    },
)

def spvlegal_toolchain(name, tool, data = [], **kwargs):
    """Declares a toolchain, for `register_toolchains`.

    Args:
      name: The toolchain.
      tool: The program `spvlegal`.
      data: Files that it needs to run, such as shared libraries.
      **kwargs: Attributes of `toolchain`, such as `exec_compatible_with`.
    """
    _tool(name = name + "_tool", tool = tool, data = data, tags = ["manual"], visibility = ["//visibility:public"])
    native.toolchain(name = name, toolchain = name + "_tool", toolchain_type = TOOLCHAIN_TYPE, **kwargs)
