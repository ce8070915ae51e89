#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_CONVERGENCE_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_CONVERGENCE_H_

#include "core/pass_context.h"

namespace spvlegal {

// Knows the code whose result depends on which invocations run it together: barriers, derivatives, subgroup
// operations, and calls that lead to one of them.
class Convergence {
 public:
  explicit Convergence(PassContext& context);

  bool Matters(const Block* block) const;

 private:
  bool in_module_ = false;
  InstMap<bool> in_function_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_CONVERGENCE_H_
