// Owners of SPIRV-Tools' C objects.
#ifndef SPVLEGAL_CORE_KHRONOS_HANDLES_H_
#define SPVLEGAL_CORE_KHRONOS_HANDLES_H_

#include <memory>
#include <string>

#include "core/khronos/library.h"

namespace spvlegal::khronos {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline Owned<spv_context_t> MakeContext(spv_target_env env) {
  return {SPIRV_TOOLS(spvContextCreate)(env), SPIRV_TOOLS(spvContextDestroy)};
}

inline Owned<spv_binary_t> Own(spv_binary binary) { return {binary, SPIRV_TOOLS(spvBinaryDestroy)}; }
inline Owned<spv_text_t> Own(spv_text text) { return {text, SPIRV_TOOLS(spvTextDestroy)}; }
inline Owned<spv_diagnostic_t> Own(spv_diagnostic diagnostic) {
  return {diagnostic, SPIRV_TOOLS(spvDiagnosticDestroy)};
}

inline std::string MessageOf(const Owned<spv_diagnostic_t>& diagnostic) {
  std::string message = diagnostic ? diagnostic->error : "SPIRV-Tools gave no reason";
  message.erase(message.find_last_not_of(" \n") + 1);
  return message;
}

}  // namespace spvlegal::khronos

#endif  // SPVLEGAL_CORE_KHRONOS_HANDLES_H_
