#include "testing/assembly.h"

#include <stdexcept>

#include "core/binary/reader.h"
#include "core/khronos/khronos.h"

namespace spvlegal::test {

std::vector<uint32_t> Assembled(std::string_view text) {
  khronos::Assembly assembly = khronos::Assemble(text);
  if (assembly.words.empty()) throw std::runtime_error("line " + std::to_string(assembly.line) + ": " + assembly.error);
  return std::move(assembly.words);
}

std::unique_ptr<Module> ModuleOf(std::string_view text) {
  auto module = std::make_unique<Module>();
  ReadModule(Assembled(text), *module);
  return module;
}

std::string Shader(std::string_view code, std::string_view globals, std::string_view annotations) {
  std::string text = R"(
    OpCapability Shader
    OpCapability Int64
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
  )";
  text += annotations;
  text += R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %f32 = OpTypeFloat 32
    %v2u32 = OpTypeVector %u32 2
    %v2f32 = OpTypeVector %f32 2
    %v3f32 = OpTypeVector %f32 3
    %p_u32 = OpTypePointer Function %u32
    %fn_void = OpTypeFunction %void
    %true = OpConstantTrue %bool
    %u32_0 = OpConstant %u32 0
    %u32_1 = OpConstant %u32 1
    %u32_2 = OpConstant %u32 2
    %u64_1 = OpConstant %u64 1
    %f32_1 = OpConstant %f32 1
  )";
  text += globals;
  text += "\n%main = OpFunction %void None %fn_void\n%start = OpLabel\n";
  text += code;
  return text + "\nOpReturn\nOpFunctionEnd\n";
}

}  // namespace spvlegal::test
