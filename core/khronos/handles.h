// Owners of SPIRV-Tools' C objects.
#ifndef SPVLEGAL_CORE_KHRONOS_HANDLES_H_
#define SPVLEGAL_CORE_KHRONOS_HANDLES_H_

#include <memory>
#include <string>

#include "spirv-tools/libspirv.h"

namespace spvlegal::khronos {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline Owned<spv_context_t> MakeContext(spv_target_env env) { return {spvContextCreate(env), spvContextDestroy}; }

inline Owned<spv_binary_t> Own(spv_binary binary) { return {binary, spvBinaryDestroy}; }
inline Owned<spv_text_t> Own(spv_text text) { return {text, spvTextDestroy}; }
inline Owned<spv_diagnostic_t> Own(spv_diagnostic diagnostic) { return {diagnostic, spvDiagnosticDestroy}; }

inline std::string MessageOf(const Owned<spv_diagnostic_t>& diagnostic) {
  std::string message = diagnostic ? diagnostic->error : "SPIRV-Tools gave no reason";
  message.erase(message.find_last_not_of(" \n") + 1);
  return message;
}

}  // namespace spvlegal::khronos

#endif  // SPVLEGAL_CORE_KHRONOS_HANDLES_H_
