"""The rule that runs spvlegal."""

load("//bazel/toolchain:toolchain.bzl", "TOOLCHAIN_TYPE")

SpirvInfo = provider(
    doc = "Modules that are valid for Vulkan.",
    fields = {
        "modules": "A list of structs: `spv`, a File, and `reflection`, a JSON File or None.",
        "target_env": "The rule's `target_env`; empty if it was left to the inputs.",
    },
)

_EXTENSIONS = ["spv", "spvasm"]
_SWITCHES = ["assume_distinct_buffers", "auto_bind", "clspv_reflection", "drop_unused_inputs", "fast_math", "scalar_block_layout", "strip_debug", "tables_in_buffer"]
_VALUES = ["abort_strategy", "addressing", "max_recursion", "optimize", "target_env"]
_LISTS = ["allow", "forbid", "workgroup_size"]

def _flag(attribute):
    return "--" + attribute.replace("_", "-")

def _add_options(args, attr):
    args.add_all([_flag(name) for name in _SWITCHES if getattr(attr, name)])
    args.add_all(["%s=%s" % (_flag(name), getattr(attr, name)) for name in _VALUES if getattr(attr, name)])
    for name in _LISTS:
        args.add_joined(_flag(name), getattr(attr, name), join_with = ",")
    args.add_all(attr.entry_points, format_each = "--entry=%s")

def _legalize(ctx, sources, stem):
    spv = ctx.actions.declare_file(stem + ".spv")
    reflection = ctx.actions.declare_file(stem + ".json") if ctx.attr.reflect else None
    args = ctx.actions.args()
    args.use_param_file("@%s", use_always = True)
    args.set_param_file_format("shell")
    args.add("-o", spv)
    if reflection:
        args.add("--reflect", reflection)
    _add_options(args, ctx.attr)

    # In a sandbox these are links that lead out of the working directory.
    args.add_all(ctx.files.quoted_srcs, before_each = "--source-root")
    args.add_all("--", sources)
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    ctx.actions.run(
        executable = toolchain.tool,
        tools = toolchain.data,
        toolchain = TOOLCHAIN_TYPE,
        arguments = [args],
        inputs = sources + ctx.files.quoted_srcs,
        outputs = [spv] + ([reflection] if reflection else []),
        mnemonic = "SpirvLegalize",
        progress_message = "Legalizing %{output}",
    )
    return struct(spv = spv, reflection = reflection)

def _legalize_each(ctx, modules):
    sources = {}
    for source in modules:
        stem = source.basename[:-len(source.extension) - 1]
        if stem in sources:
            fail("%s and %s would both become %s.spv" % (sources[stem].short_path, source.short_path, stem))
        sources[stem] = source
    return [_legalize(ctx, [source], ctx.label.name + "/" + stem) for stem, source in sources.items()]

def _spirv_legalize_impl(ctx):
    # A rule that makes modules may make other files too.
    sources = [source for source in ctx.files.srcs if source.extension in _EXTENSIONS]
    if not sources:
        fail("`srcs` has no .spv or .spvasm file")
    modules = [_legalize(ctx, sources, ctx.label.name)] if ctx.attr.link else _legalize_each(ctx, sources)
    binaries = [module.spv for module in modules]
    reflections = [module.reflection for module in modules if module.reflection]
    return [
        DefaultInfo(files = depset(binaries + reflections), runfiles = ctx.runfiles(binaries + reflections)),
        OutputGroupInfo(reflection = depset(reflections), spv = depset(binaries)),
        SpirvInfo(modules = modules, target_env = ctx.attr.target_env),
    ]

spirv_legalize = rule(
    implementation = _spirv_legalize_impl,
    doc = "Turns relaxed SPIR-V into `<name>.spv`, valid for Vulkan. Attributes are named after the tool's flags.",
    provides = [SpirvInfo],
    toolchains = [TOOLCHAIN_TYPE],
    attrs = {
        "abort_strategy": attr.string(values = ["", "return", "unreachable", "debug-printf"]),
        "addressing": attr.string(values = ["", "logical", "physical"]),
        "allow": attr.string_list(doc = "Capabilities that may be used where they give better code."),
        "assume_distinct_buffers": attr.bool(),
        "auto_bind": attr.bool(),
        "clspv_reflection": attr.bool(),
        "drop_unused_inputs": attr.bool(),
        "entry_points": attr.string_list(doc = "Keep only these."),
        "fast_math": attr.bool(),
        "forbid": attr.string_list(doc = "Capabilities that the output must not have."),
        "link": attr.bool(default = True, doc = "If False, each source alone becomes `<name>/<source>.spv`."),
        "max_recursion": attr.int(doc = "How many activations a cycle of calls may have. 0 refuses recursion."),
        "optimize": attr.string(values = ["", "speed", "size"]),
        "quoted_srcs": attr.label_list(allow_files = True, doc = "Source files for error messages to quote."),
        "reflect": attr.bool(doc = "Also write a `.json` description beside each module."),
        "scalar_block_layout": attr.bool(),
        "srcs": attr.label_list(allow_files = ["." + each for each in _EXTENSIONS], allow_empty = False, mandatory = True),
        "strip_debug": attr.bool(),
        "tables_in_buffer": attr.bool(),
        "target_env": attr.string(values = [""] + ["vulkan1.%d" % minor for minor in range(5)]),
        "workgroup_size": attr.int_list(),
    },
)
