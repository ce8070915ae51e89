# The oldest dependencies that we support. MODULE.bazel has the same.
channels: [conda-forge, nodefaults]
dependencies:
  - cli11=2.6.2
  - libutf8proc=2.11.0
  - nlohmann_json=3.12.0
  - spirv-headers=1.4.341.0
  - spirv-tools=2026.1
