// The text forms of a module.
#ifndef SPVLEGAL_API_EMIT_H_
#define SPVLEGAL_API_EMIT_H_

#include <cstdint>
#include <span>
#include <string>

namespace spvlegal {

// Defines the array `symbol`, for C and C++. No text of the module is in it.
std::string EmitCHeader(std::span<const uint32_t> words, const std::string& symbol);

}  // namespace spvlegal

#endif  // SPVLEGAL_API_EMIT_H_
