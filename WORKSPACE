workspace(name = "spvlegal")

load("//bazel:offline.bzl", "offline_stubs")

offline_stubs()

load("//bazel:deps.bzl", "spvlegal_dependencies")

spvlegal_dependencies()
