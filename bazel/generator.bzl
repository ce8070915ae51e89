"""Runs a program that writes source files. Unlike a genrule, it needs no shell."""

def _run_generator_impl(ctx):
    ctx.actions.run(
        executable = ctx.executable.generator,
        arguments = [ctx.actions.args().add_all(ctx.files.srcs + ctx.outputs.outs)],
        inputs = ctx.files.srcs,
        outputs = ctx.outputs.outs,
    )

run_generator = rule(
    implementation = _run_generator_impl,
    doc = "The program's arguments are `srcs` and then `outs`.",
    attrs = {
        "generator": attr.label(cfg = "exec", executable = True),
        "outs": attr.output_list(),
        "srcs": attr.label_list(allow_files = True),
    },
)
