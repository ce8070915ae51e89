"""Stand-ins for the repositories that Bazel 7 would otherwise download before it builds any C++."""

# Repository -> (package, file, body of each macro, macros).
_STUBS = {
    "bazel_skylib": ("", "bzl_library.bzl", "pass  # %s", ["bzl_library"]),
    "rules_cc": (
        "cc",
        "defs.bzl",
        "native.%s(**kwargs)",
        ["cc_binary", "cc_library", "cc_test", "cc_toolchain", "cc_toolchain_suite"],
    ),
    "rules_python": ("python", "defs.bzl", "pass  # %s", ["py_binary", "py_test"]),
}

def _stub_impl(ctx):
    package, file, body, names = _STUBS[ctx.name]
    ctx.file("./%s/BUILD.bazel" % package)
    ctx.file("./%s/%s" % (package, file), "".join(["def %s(**kwargs):\n    %s\n" % (n, body % n) for n in names]))

_stub = repository_rule(_stub_impl)

# buildifier: disable=unnamed-macro
def offline_stubs():
    """Call from a WORKSPACE file that must build without a network."""
    for name in _STUBS:
        _stub(name = name)
