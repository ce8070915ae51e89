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
  // The same, and aggregates that differ in names or layout are different types, as SPIR-V has it.
  kExact,
  // What a pass must keep. Memory may be accessed at any type, since passes replace one pointer by another.
  kRewritten,
  // The same, and no harmless faults: phis come first and list exactly their block's predecessors, variables stand
  // at the top of the function and start from a constant, nothing branches to the first block, and a merge
  // instruction stands directly before its branch.
  kMended,
};

// Returns the first fault. Renumbers blocks, as a Cfg does.
std::optional<Fault> Verify(const Module& module, Rules rules = Rules::kInput);

// "OpIAdd (instruction 2 of block 3)". Ids do not survive reading, so the place is told by counting.
std::string DescribePlace(const Inst* inst);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_VERIFY_VERIFIER_H_
