"""The release. CMake reads it here; MODULE.bazel and rust/Cargo.toml repeat it."""

VERSION = "0.1.0"

# The C interface only grows, so this never changes.
SONAME = "libspvlegal.so.1"
