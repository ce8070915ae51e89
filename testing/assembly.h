// Small modules for unit tests. Each function throws if the text does not assemble or cannot be read.
#ifndef SPVLEGAL_TESTING_ASSEMBLY_H_
#define SPVLEGAL_TESTING_ASSEMBLY_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal::test {

std::vector<uint32_t> Assembled(std::string_view text);
std::unique_ptr<Module> ModuleOf(std::string_view text);

// A compute shader whose function %main has `code` after its first label, and then returns. `globals` may use, as
// `code` may: %void %bool %u32 %u64 %f32, %v2u32 %v2f32 %v3f32, %p_u32 (Function), %true, %u32_0 to %u32_2, %f32_1,
// %u64_1, %fn_void and %glsl.
std::string Shader(std::string_view code, std::string_view globals = "", std::string_view annotations = "");

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_ASSEMBLY_H_
