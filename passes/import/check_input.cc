#include "passes/import/check_input.h"

#include "core/verify/verifier.h"

namespace spvlegal {

bool CheckInput(PassContext& context) {
  if (const std::optional<Fault> fault = Verify(context.module())) {
    context.Error(Code::kMalformed, fault->where, "malformed " + fault->message);
  }
  return false;
}

}  // namespace spvlegal
