#include "cli/clspv/front_end.h"

#include <cstdlib>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <vector>

#include "cli/clspv/llvm_text.h"
#include "cli/system/files.h"
#include "cli/system/outputs.h"
#include "cli/system/platform.h"

namespace spvlegal::clspv {
namespace {

using Command = std::vector<std::string>;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  return value ? value : "";
}

class FrontEnd {
 public:
  FrontEnd(const Request& request, const std::string& path) : request_(request), path_(path) {}

  Words Compile() {
    std::string text = ToLlvmText();
    if (request_.swaps_channels_of_image_buffers && text.find("ocl_image1d_buffer") != std::string::npos)
      throw std::runtime_error("image1d_buffer_t is not supported on a device that needs -hack-image1d-buffer-bgra");
    std::vector<std::string> hidden;
    if (translator_.empty()) {
      hidden = HideMistranslatedCalls(text);
      // The back end writes no variables for a module without functions.
      if (text.find("\ndefine ") == std::string::npos) text += "define internal void @spvlegal.idle() { ret void }\n";
    }
    cli::WriteOutput(text_path_, text);
    Words module = ToSpirv(text);
    RevealImports(module, hidden);
    AddStrings(module, ArgumentStrings(text));
    return module;
  }

 private:
  bool Clang(Command flags) {
    const std::string bits = request_.has_64_bit_pointers ? "64" : "32";
    const std::string triple = translator_.empty() ? "spirv" + bits : bits == "64" ? "spir64" : "spir";
    flags.insert(flags.begin(), {"", "--target=" + triple, "-fno-crash-diagnostics"});
    const std::string chosen = Variable("SPVLEGAL_CLANG");
    for (const std::string& program : chosen.empty() ? Command{"clang-22", "clang"} : Command{chosen}) {
      flags[0] = program;
      if (const std::optional<bool> succeeded = cli::RunProgram(flags, log_)) return *succeeded;
    }
    throw std::runtime_error("there is no " + (chosen.empty() ? "clang-22 or clang on PATH" : "`" + chosen + "`") +
                             "; set SPVLEGAL_CLANG to a clang");
  }

  // Passes on what the last tool printed.
  void Report(bool succeeded, const std::string& failure) const {
    std::cerr << cli::ReadInput(log_);
    if (!succeeded) throw std::runtime_error(failure + " " + path_);
  }

  std::string ToLlvmText() {
    Command flags = {"-S", "-emit-llvm", "-fno-discard-value-names", request_.optimizes ? "-O2" : "-O0"};
    if (request_.inputs_are_ir) {
      flags.insert(flags.end(), {"-Wno-override-module", "-x", "ir"});
    } else {
      // Programs count on an `inline` function to be defined. Objects that share a header must not each define it.
      if (!request_.makes_object && request_.inputs.size() == 1) flags.emplace_back("-fgnu89-inline");
      flags.insert(flags.end(), request_.clang_flags.begin(), request_.clang_flags.end());
      // Kernels often read memory at another type than they wrote it.
      flags.insert(flags.end(), {"-fno-strict-aliasing", "-cl-kernel-arg-info", "-x", "cl"});
    }
    flags.insert(flags.end(), {path_, "-o", text_path_});
    Report(Clang(flags), "clang could not compile");
    return cli::ReadInput(text_path_);
  }

  Words ToSpirv(const std::string& text) {
    const std::string output = folder_ / "module.spv";
    if (translator_.empty()) {
      Command flags = {"-c", "-O0", "-x", "ir", text_path_, "-o", output};
      // It takes some formats for ones outside constant memory, and then stops unless it has this extension.
      if (text.find("@printf(") != std::string::npos)
        flags.insert(flags.end(), {"-mllvm", "--spirv-ext=+SPV_EXT_relaxed_printf_string_address_space"});
      Report(Clang(flags), "clang's SPIR-V back end failed on");
      return ToWords(cli::ReadInput(output));
    }
    const std::string bitcode = folder_ / "module.bc";
    Report(Clang({"-c", "-emit-llvm", "-O0", "-x", "ir", text_path_, "-o", bitcode}), "clang could not assemble");
    const std::optional<bool> succeeded = cli::RunProgram({translator_, bitcode, "-o", output}, log_);
    if (!succeeded) throw std::runtime_error("there is no `" + translator_ + "`, which SPVLEGAL_LLVM_SPIRV names");
    Report(*succeeded, "the LLVM translator failed on");
    return ToWords(cli::ReadInput(output));
  }

  const Request& request_;
  const std::string& path_;
  std::string translator_ = Variable("SPVLEGAL_LLVM_SPIRV");
  cli::TemporaryFolder folder_;
  std::string text_path_ = folder_ / "module.ll";
  std::string log_ = folder_ / "log";
};

}  // namespace

Words CompileToSpirv(const Request& request, const std::string& path) { return FrontEnd(request, path).Compile(); }

}  // namespace spvlegal::clspv
