#include "passes/import/check_input.h"

#include "core/verify/verifier.h"

namespace spvlegal {

bool CheckInput(PassContext& context) {
  if (context.module().MentionsAny({spv::OpTypeUntypedPointerKHR, spv::OpUntypedVariableKHR,
                                    spv::OpUntypedAccessChainKHR, spv::OpUntypedInBoundsAccessChainKHR,
                                    spv::OpUntypedPtrAccessChainKHR, spv::OpUntypedInBoundsPtrAccessChainKHR})) {
    context.Error(Code::kUnsupported, nullptr, "untyped pointers (SPV_KHR_untyped_pointers) cannot be rewritten");
  } else if (const std::optional<Fault> fault = Verify(context.module())) {
    context.Error(Code::kMalformed, fault->where, "malformed " + fault->message);
  }
  return false;
}

}  // namespace spvlegal
