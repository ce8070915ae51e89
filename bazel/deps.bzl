"""Makes the libraries of an installed prefix (the environment of environment.yml) into @spvlegal_deps."""

_HEADERS = ["CLI", "gmock", "gtest", "nlohmann", "pcre2.h", "spirv", "spirv-tools", "vk_video", "vulkan"]

# What the package ships or has compiled in.
_REDISTRIBUTED = ["cli11", "nlohmann_json", "spirv-headers", "spirv-tools"]

def _copy_licenses(ctx, prefix):
    """Conda leaves the licences in its package cache, which the prefix's records point to."""
    records = ctx.path(prefix + "/conda-meta")
    for record in records.readdir() if records.exists else []:
        name = record.basename.rsplit("-", 2)[0]
        if name in _REDISTRIBUTED:
            folder = ctx.path(json.decode(ctx.read(record)).get("extracted_package_dir", prefix) + "/info/licenses")
            for license in folder.readdir() if folder.exists else []:
                ctx.file("licenses/%s/%s" % (name, license.basename), ctx.read(license), executable = False, legacy_utf8 = False)

def _has_static_libstdcxx(ctx):
    compiler = ctx.which("gcc")
    return bool(compiler) and ctx.execute([compiler, "-print-file-name=libstdc++.a"]).stdout.startswith("/")

def _prefix_repository_impl(ctx):
    prefix = ctx.os.environ.get("SPVLEGAL_PREFIX")
    if not prefix:
        fail("Set SPVLEGAL_PREFIX to a prefix that holds the packages of spvlegal's environment.yml. " +
             "`./bazelw --prefix` in a checkout of spvlegal creates one and prints its path.")
    if not ctx.path(prefix + "/include/spirv-tools/libspirv.h").exists:
        fail("SPVLEGAL_PREFIX is %s, which has no include/spirv-tools/libspirv.h." % prefix)

    for path in _HEADERS:
        ctx.symlink("%s/include/%s" % (prefix, path), "include/" + path)
    ctx.symlink(prefix + "/lib", "lib")
    ctx.symlink(prefix + "/share/vulkan/registry/vk.xml", "vk.xml")
    _copy_licenses(ctx, prefix)
    ctx.file("prefix.bzl", "PREFIX = %r\nHAS_STATIC_LIBSTDCXX = %r\n" % (prefix, _has_static_libstdcxx(ctx)))
    ctx.symlink(Label("//bazel:deps.BUILD"), "BUILD.bazel")

prefix_repository = repository_rule(
    implementation = _prefix_repository_impl,
    environ = ["SPVLEGAL_PREFIX"],
    local = True,
)

# buildifier: disable=unnamed-macro
def spvlegal_dependencies():
    """Call from a WORKSPACE file, after declaring the @spvlegal repository."""
    prefix_repository(name = "spvlegal_deps")
