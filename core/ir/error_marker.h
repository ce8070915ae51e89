#ifndef SPVLEGAL_CORE_IR_ERROR_MARKER_H_
#define SPVLEGAL_CORE_IR_ERROR_MARKER_H_

#include <cstdint>
#include <string_view>

#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

// Instructions of our own that carry errors from the import stage to the `zombies` pass, which removes them. To the
// passes between they are unknown instructions with effects, so their operands stay alive.
enum class ErrorMarker : uint8_t {
  kCall,         // A call to __spvlegal_error, with its arguments.
  kRefusedCall,  // The arguments of a call that was reported. They may be zombies.
};

inline constexpr std::string_view kErrorMarkerSet = "NonSemantic.spvlegal.Error";

// The call's result becomes undefined.
inline void ReplaceByMarker(Module& module, Inst* call, ErrorMarker marker) {
  std::vector<Operand> operands = {module.InstructionSet(kErrorMarkerSet), Lit(marker)};
  for (const Operand& operand : call->operands()) {
    if (operand.id()->op() != spv::OpFunction) operands.push_back(operand);
  }
  Builder(module).Before(call).Emit(spv::OpExtInst, module.VoidType(), operands);
  call->ReplaceWith(module.Undef(call->type()));
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_ERROR_MARKER_H_
