#include "core/ir/demangle.h"

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include <cstdlib>
#include <memory>

namespace spvlegal {
namespace {

// A name may refer back to its own parts, and so stand for text of exponential length.
constexpr size_t kMaxReferences = 24;
constexpr size_t kMaxBytes = 1024;

size_t CountReferences(std::string_view name) {
  size_t count = 0;
  for (size_t at = name.find_first_of("ST"); at != std::string_view::npos; at = name.find_first_of("ST", at + 1)) {
    const size_t end = name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", at);
    count += end != std::string_view::npos && name[end] == '_' ? 1 : 0;
  }
  return count;
}

}  // namespace

std::string Demangled(std::string_view name) {
  std::string text(name);
  if (!name.starts_with("_Z") || name.size() > kMaxBytes || CountReferences(name) > kMaxReferences) return text;
#if __has_include(<cxxabi.h>)
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr),
                                                          &std::free);
  if (plain) text = plain.get();
#endif
  return text;
}

}  // namespace spvlegal
