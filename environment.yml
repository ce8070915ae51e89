channels: [conda-forge, nodefaults]
dependencies:
  - bazel=7.7.1
  - spirv-tools=2026.2
  - spirv-headers=1.4.350.0
  - cli11=2.7.2
  - gtest=1.18.0
  - nlohmann_json
  - libutf8proc=2.11.3
  - pcre2
  - buildifier
  - mesa-lavapipe
  - libvulkan-headers
  - libvulkan-loader
  - vulkan-validation-layers
