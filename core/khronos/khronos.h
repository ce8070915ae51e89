// What SPIRV-Tools does for us: validation, stock optimization and assembly text. Safe on many threads at once.
#ifndef SPVLEGAL_CORE_KHRONOS_KHRONOS_H_
#define SPVLEGAL_CORE_KHRONOS_KHRONOS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::khronos {

struct Environment {
  uint32_t vulkan_minor = 2;  // Vulkan 1.x.
  bool scalar_block_layout = false;
  bool is_universal = false;  // SPIR-V's own rules alone, without Vulkan's.
  bool allows_any_id_bound = false;
};

bool IsValid(std::span<const uint32_t> words, const Environment& environment);

// Returns spirv-val's complaint, or nothing if the module is valid.
std::optional<std::string> Validate(std::span<const uint32_t> words, const Environment& environment);

struct Complaint {
  std::string message;     // On one line. Only to be shown, since the wording changes between versions.
  size_t instruction = 0;  // The number of the rejected one, from 1; 0 if there is none.
  // It is about the encoding, the order of instructions, control flow, or a capability, extension or version.
  bool is_about_form = false;
};

// The same in parts. Empty for a valid module.
Complaint Examine(std::span<const uint32_t> words, const Environment& environment);

// Runs the passes that spirv-opt's flags name on a valid module. Interface variables, bindings and specialization
// constants stay even if unused. On failure returns the optimizer's complaint and leaves `words` alone.
std::optional<std::string> Optimize(std::vector<uint32_t>& words, const Environment& environment,
                                    std::span<const std::string> flags);

// Its complaint about the flags, if it has one.
std::optional<std::string> CheckOptimizerFlags(std::span<const std::string> flags);

struct Assembly {
  std::vector<uint32_t> words;  // Empty on failure.
  std::string error;
  uint32_t line = 0;  // Of the error; from 1.
  uint32_t column = 0;
};

// Assembles without validating. Numeric ids keep their numbers, and rust-gpu's instruction set may be imported by
// name. The module's version is that of a leading "; Version: 1.3" comment, as spirv-dis writes it, else 1.5.
Assembly Assemble(std::string_view text);

struct Disassembly {
  std::string text;  // Empty on failure.
  std::string error;
};

// Takes relaxed modules too. Assemble() reads the text back.
Disassembly Disassemble(std::span<const uint32_t> words);

}  // namespace spvlegal::khronos

#endif  // SPVLEGAL_CORE_KHRONOS_KHRONOS_H_
