"""Makes @spvlegal_deps: the libraries of the prefix that SPVLEGAL_PREFIX names, or else those of the registry."""

_HEADERS = ["CLI", "gmock", "gtest", "nlohmann", "pcre2.h", "spirv", "spirv-tools", "utf8proc.h", "vk_video", "vulkan"]

# What the package ships or has compiled in.
_REDISTRIBUTED = ["cli11", "libutf8proc", "nlohmann_json", "spirv-headers", "spirv-tools"]

def _copy_licenses(ctx, prefix):
    """Conda leaves the licences in its package cache, which the prefix's records point to."""
    records = ctx.path(prefix + "/conda-meta")
    for record in records.readdir() if records.exists else []:
        name = record.basename.rsplit("-", 2)[0]
        if name in _REDISTRIBUTED:
            folder = ctx.path(json.decode(ctx.read(record)).get("extracted_package_dir", prefix) + "/info/licenses")
            for license in folder.readdir() if folder.exists else []:
                ctx.file("licenses/%s/%s" % (name, license.basename), ctx.read(license), executable = False, legacy_utf8 = False)

def _prefix_repository_impl(ctx):
    prefix = ctx.os.environ.get("SPVLEGAL_PREFIX", "")
    ctx.file("prefix.bzl", "PREFIX = %r\n" % prefix)
    if not prefix and ctx.attr.without_prefix:
        ctx.symlink(ctx.attr.without_prefix, "BUILD.bazel")
        return
    if not prefix:
        fail("Set SPVLEGAL_PREFIX to a prefix that holds the packages of spvlegal's environment.yml. " +
             "`./bazelw --prefix` in a checkout of spvlegal creates one and prints its path.")
    for header in ["spirv-tools/libspirv.h", "utf8proc.h"]:
        if not ctx.path(prefix + "/include/" + header).exists:
            fail("SPVLEGAL_PREFIX is %s, which has no include/%s. `./bazelw --prefix` makes one that has." % (prefix, header))

    for path in _HEADERS:
        ctx.symlink("%s/include/%s" % (prefix, path), "include/" + path)
    ctx.symlink(prefix + "/lib", "lib")
    ctx.symlink(prefix + "/share/vulkan/registry/vk.xml", "vk.xml")
    _copy_licenses(ctx, prefix)
    ctx.symlink(Label("//bazel:prefix.BUILD"), "BUILD.bazel")

prefix_repository = repository_rule(
    implementation = _prefix_repository_impl,
    attrs = {"without_prefix": attr.label(doc = "The BUILD file to use if the variable is not set.")},
    environ = ["SPVLEGAL_PREFIX"],
    local = True,
)

# buildifier: disable=unnamed-macro
def spvlegal_dependencies():
    """Call from a WORKSPACE file, after declaring the @spvlegal repository."""
    prefix_repository(name = "spvlegal_deps")
    native.register_toolchains(str(Label("//bazel/toolchain:from_source")))
