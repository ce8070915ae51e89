#include "core/ir/query.h"
#include "core/verify/type_checker.h"
#include "core/verify/violation.h"

namespace spvlegal::verify {

void TypeChecker::CheckCall(const Operation& call) {
  Require(call.arg(0)->op() == spv::OpFunction, "what it calls is not a function");
  const Function* callee = AsFunction(call.arg(0));
  Require(call.size() == callee->parameters().size() + 1,
          "it has not as many arguments as the function has parameters");
  RequireType("the result", call.type, callee->type());
  for (uint32_t i = 1; i < call.size(); ++i) {
    const Inst* wanted = callee->parameters()[i - 1]->type();
    // As DXC passes `this`.
    const bool is_address = is_input_ && !from_kernel_ && IsDeviceAddress(call.TypeOf(i)) && IsPointer(wanted) &&
                            StorageOf(wanted) == spv::StorageClassFunction;
    RequirePassedType("an argument", is_address ? Pointee(call.TypeOf(i)) : call.TypeOf(i),
                      is_address ? Pointee(wanted) : wanted);
  }
}

}  // namespace spvlegal::verify
