"""The macro that makes a legalized module into a C++ library."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":legalize.bzl", "SpirvInfo", "spirv_legalize")

_COMMON_ATTRIBUTES = ["compatible_with", "deprecation", "tags", "target_compatible_with", "testonly"]

def _is_identifier(name):
    return name.replace("_", "a").isalnum() and not name[0].isdigit()

def _spirv_header_impl(ctx):
    if not all([_is_identifier(part) for part in ctx.attr.namespace.split("::")]):
        fail("%r is not a C++ namespace; set `namespace` to one." % ctx.attr.namespace)
    module = ctx.attr.module[SpirvInfo].modules[0]
    ctx.actions.run(
        executable = ctx.executable._embed,
        arguments = [ctx.actions.args().add_all([module.spv, module.reflection, ctx.attr.namespace, ctx.outputs.out])],
        inputs = [module.spv, module.reflection],
        outputs = [ctx.outputs.out],
        mnemonic = "SpirvEmbed",
        progress_message = "Embedding %{input}",
    )

_spirv_header = rule(
    implementation = _spirv_header_impl,
    attrs = {
        "module": attr.label(providers = [SpirvInfo]),
        "namespace": attr.string(),
        "out": attr.output(),
        "_embed": attr.label(default = Label("//bazel:embed"), cfg = "exec", executable = True),
    },
)

def spirv_cc_library(name, srcs, namespace = None, visibility = None, **kwargs):
    """Links and legalizes `srcs`, and puts the module and its interface in the header `<name>.h`.

    Args:
      name: The C++ library. `<name>_module` is the `spirv_legalize` target behind it.
      srcs: Relaxed SPIR-V, as binaries or assembly.
      namespace: The C++ namespace, which may be nested; by default `name`.
      visibility: Of the library and of `<name>_module`.
      **kwargs: Attributes of `spirv_legalize`, other than `link` and `reflect`.
    """
    common = {key: kwargs[key] for key in _COMMON_ATTRIBUTES if key in kwargs}
    spirv_legalize(name = name + "_module", srcs = srcs, link = True, reflect = True, visibility = visibility, **kwargs)
    _spirv_header(
        name = name + "_header",
        module = name + "_module",
        namespace = namespace or name,
        out = name + ".h",
        visibility = ["//visibility:private"],
        **common
    )
    cc_library(name = name, hdrs = [name + ".h"], deps = [Label("//api:module")], visibility = visibility, **common)
