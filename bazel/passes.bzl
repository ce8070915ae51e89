"""What the code of a pass may use, be it ours or a front end's own."""

PASS_DEPS = [
    Label("//core:analysis"),
    Label("//core:ir"),
    Label("//core:options"),
    Label("//core:pass"),
    Label("//core:transform"),
    Label("//core:verify"),
    Label("//core/diagnostics:diagnostic"),
    Label("//core/grammar"),
    Label("@spvlegal_deps//:spirv_headers"),
    Label("@spvlegal_deps//:spirv_set_headers"),
]

# For a program that runs the driver with passes of its own.
DRIVER_DEPS = PASS_DEPS + [
    Label("//driver"),
    Label("//passes:pipeline"),
]
