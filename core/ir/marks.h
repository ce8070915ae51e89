#ifndef SPVLEGAL_CORE_IR_MARKS_H_
#define SPVLEGAL_CORE_IR_MARKS_H_

#include <cstdint>
#include <string_view>

#include "core/ir/inst.h"

namespace spvlegal {

// What a zombie mark says of the instruction that it is on.
enum class Mark : uint8_t {
  kOther,
  kExact,    // The constant is what it seems; only logical SPIR-V has no place for it.
  kStandIn,  // The constant is not what the program wrote, whatever its opcode.
  kStatic,   // The variable has its true initial value, but all invocations would have to share it.
  kSaturatingAdd,
  kSaturatingSub,
  kVolatileLoad,
};

// Goes by the reasons that rust-gpu gives.
Mark ClassifyMark(std::string_view reason);

// Whether a variable is exact for as long as nothing writes to it.
inline bool IsStatic(const Inst* inst) {
  return inst->op() == spv::OpVariable && inst->size() > 1 && ClassifyMark(inst->zombie()) == Mark::kStatic;
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_MARKS_H_
