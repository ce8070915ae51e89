// spvlegal-clspv takes the place of clspv, for clvk. See docs/clvk.md.
#include <algorithm>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "api/spvlegal.hpp"
#include "cli/clspv/flags.h"
#include "cli/clspv/front_end.h"
#include "cli/clspv/object.h"
#include "cli/clspv/spirv_edits.h"
#include "cli/system/errors.h"
#include "cli/system/files.h"
#include "cli/system/outputs.h"
#include "cli/system/platform.h"

namespace spvlegal::clspv {
namespace {

constexpr std::string_view kHelp = R"(Usage: spvlegal-clspv INPUT... [FLAG...] -o OUTPUT
Compiles OpenCL C for Vulkan with clang and spvlegal. It takes the flags that clvk gives clspv, so that
CLVK_CLSPV_PATH may name it.

  --output-format=bc        Write an object, to be linked later
  -x ir                     The inputs are objects or LLVM IR
  --spvlegal-NAME[=VALUE]   Pass --NAME to spvlegal

Environment:
  SPVLEGAL_CLANG            The clang to run; by default clang-22, or else clang
  SPVLEGAL_LLVM_SPIRV       An LLVM translator of that version, to run in place of clang's SPIR-V back end
)";

api::Status Build(const Request& request) {
  std::vector<Words> modules;
  std::vector<std::string> names;
  for (const std::string& path : request.inputs) {
    if (const std::string bytes = cli::ReadInput(path); IsObject(bytes)) {
      std::ranges::move(UnpackObject(bytes), std::back_inserter(modules));
    } else {
      modules.push_back(CompileToSpirv(request, path));
    }
    names.resize(modules.size(), path);
  }
  if (request.makes_object) {
    cli::WriteOutput(request.output, PackObject(modules));
    return api::Status::kDone;
  }
  std::vector<api::Input> inputs;
  for (size_t i = 0; i < modules.size(); ++i) {
    AddFloatModes(modules[i], request.float_modes);
    inputs.emplace_back(names[i], modules[i]);
  }
  const api::Result result = api::Legalize(inputs, request.options);
  std::cerr << result.diagnostics.Render();
  if (result.reflection.find("\"size_multiple\"") != std::string::npos) {
    std::cerr << "spvlegal-clspv: warning: some bytes are reached through the 32-bit word around them, so the size of "
                 "their buffer must be a multiple of 4\n";
  }
  if (result.status == api::Status::kDone) cli::WriteOutput(request.output, BytesOf(result.words));
  return result.status;
}

api::Status Fail(api::Status status, const std::string& message) {
  std::cerr << "spvlegal-clspv: error: " << api::EscapeForTerminal(message) << "\n";
  return status;
}

api::Status Main(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "--version")) {
    std::cout << (arguments[0] == "--help" ? std::string(kHelp)
                                           : "spvlegal-clspv " + std::string(api::Version()) + "\n");
    return api::Status::kDone;
  }
  try {
    return Build(ParseFlags(arguments));
  } catch (const cli::UsageError& error) {
    return Fail(api::Status::kBadUsage, error.what());
  } catch (const cli::FileError& error) {
    return Fail(api::Status::kRefused, error.path() + ": " + error.what());
  } catch (const std::exception& error) {
    return Fail(api::Status::kRefused, error.what());
  }
}

}  // namespace
}  // namespace spvlegal::clspv

int main(int count, char** arguments) {
  spvlegal::cli::PrepareStreams();
  spvlegal::cli::DeferSignalsDuringWrites();
  return static_cast<int>(spvlegal::clspv::Main({arguments + 1, arguments + count}));
}
