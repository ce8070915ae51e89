#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_MANGLING_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_MANGLING_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace spvlegal {

// What a call's operands do not tell about a function of OpenCL C's library.
struct LibraryName {
  std::string_view name;
  // Whether the first parameter is, holds or points to signed integers.
  bool is_signed = false;
  // The size of the number or vector that the first parameter is or points to, or 0.
  uint32_t element_bytes = 0;
};

// Takes an Itanium-mangled function outside any namespace, or a reserved name, which starts with two underscores.
std::optional<LibraryName> Demangle(std::string_view symbol);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_MANGLING_H_
