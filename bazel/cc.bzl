"""The C++ rules of this project. Flags live here, not in .bazelrc, because consumers do not read our .bazelrc."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("@spvlegal_deps//:prefix.bzl", "PREFIX")

# A consumer's compiler may warn of more than ours, and its flags may turn exceptions off.
_IS_DEPENDENCY = Label("//:BUILD.bazel").workspace_root != ""

_COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-fexceptions" if _IS_DEPENDENCY else "-Werror",
    # Designated initializers may leave members at their defaults.
    "-Wno-missing-field-initializers",
    # Only api/ exports symbols. This also keeps position-independent code as fast as any other.
    "-fvisibility=hidden",
    "-fvisibility-inlines-hidden",
] + (["-Wno-deprecated-declarations"] if _IS_DEPENDENCY else [])

# Tests run on the environment's lavapipe, which leaks, and some under its validation layer.
TEST_ENV = {
    "ASAN_OPTIONS": "detect_leaks=0",
    "VK_ADD_LAYER_PATH": PREFIX + "/share/vulkan/explicit_layer.d",
    "VK_DRIVER_FILES": PREFIX + "/share/vulkan/icd.d/lvp_icd.x86_64.json",
}

def spvlegal_cc_library(name, copts = [], **kwargs):
    cc_library(name = name, copts = _COPTS + copts, linkstatic = True, **kwargs)

def spvlegal_cc_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = _COPTS + copts, **kwargs)

def spvlegal_cc_test(name, copts = [], env = {}, **kwargs):
    cc_test(name = name, copts = _COPTS + copts, env = TEST_ENV | env, linkstatic = True, **kwargs)
