// Finds SPIRV-Tools at first use. Loading it takes longer than legalizing a typical shader, so the command-line tool
// does not link it; every other program does, and then the copy already in the process is the one used.
#ifndef SPVLEGAL_CORE_KHRONOS_LIBRARY_H_
#define SPVLEGAL_CORE_KHRONOS_LIBRARY_H_

#include <spirv-tools/libspirv.h>

#include <cstdint>

namespace spvlegal::khronos {

enum class Library : uint8_t { kTools, kOptimizer };

// Throws std::runtime_error if the library or the function is missing.
void* FindFunction(Library library, const char* name);

template <typename Function>
Function* Find(Library library, const char* name) {
  return reinterpret_cast<Function*>(FindFunction(library, name));
}

}  // namespace spvlegal::khronos

// A function of libspirv.h, with its declared type: SPIRV_TOOLS(spvContextCreate)(env).
#define SPIRV_TOOLS(function) Find<decltype(function)>(Library::kTools, #function)
#define SPIRV_OPT(function) Find<decltype(function)>(Library::kOptimizer, #function)

#endif  // SPVLEGAL_CORE_KHRONOS_LIBRARY_H_
