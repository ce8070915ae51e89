// Checks what every pass may assume of a module, relaxed or legal: types and constants are well formed, operands are
// values that dominate their uses, and each instruction has the operand and result types that SPIR-V gives it.
//
// Relaxed means that any two logical pointer types are interchangeable, as are aggregates that differ only in names,
// layout or such pointers. Capabilities, versions and structured control flow are not looked at.
#ifndef SPVLEGAL_CORE_VERIFY_VERIFIER_H_
#define SPVLEGAL_CORE_VERIFY_VERIFIER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "core/ir/module.h"

namespace spvlegal {

struct Fault {
  const Inst* where = nullptr;
  std::string message;
};

enum class Rules : uint8_t {
  // What a producer must get right.
  kInput,
  // What a pass must keep. Memory may be accessed at any type, since passes replace one pointer by another.
  kRewritten,
  // The same, and no harmless faults: phis come first and list exactly their block's predecessors, variables stand
  // at the top of the function and start from a constant, nothing branches to the first block, and a merge
  // instruction stands directly before its branch.
  kMended,
};

// Returns the first fault. Renumbers blocks, as a Cfg does.
std::optional<Fault> Verify(const Module& module, Rules rules = Rules::kInput);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_VERIFY_VERIFIER_H_
