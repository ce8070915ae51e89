"""The release. MODULE.bazel, which cannot load this file, repeats it."""

VERSION = "0.1.0"

# The C interface only grows, so this never changes.
SONAME = "libspvlegal.so.1"
