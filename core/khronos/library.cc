#include "core/khronos/library.h"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>

namespace spvlegal::khronos {
namespace {

void* Open(const char* name) {
  if (void* loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return loaded;
  // The package and bazel-bin both keep the libraries in lib/, beside the program's folder.
  std::error_code ignored;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() / "lib" / name;
  if (void* shipped = beside.is_absolute() ? dlopen(beside.c_str(), RTLD_LAZY) : nullptr) return shipped;
  if (void* installed = dlopen(name, RTLD_LAZY)) return installed;
  throw std::runtime_error("cannot load " + beside.string() + ", and the system's library path has no " + name);
}

void* Handle(Library library) {
  static void* const tools = Open("libSPIRV-Tools.so");
  if (library == Library::kTools) return tools;
  static void* const optimizer = Open("libSPIRV-Tools-opt.so");
  return optimizer;
}

}  // namespace

void* FindFunction(Library library, const char* name) {
  if (void* function = dlsym(Handle(library), name)) return function;
  throw std::runtime_error(std::string("the SPIRV-Tools library is too old: it has no ") + name);
}

}  // namespace spvlegal::khronos
