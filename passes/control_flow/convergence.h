#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_CONVERGENCE_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_CONVERGENCE_H_

#include <cstdint>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Knows the code whose result depends on which invocations run it together: barriers, derivatives, subgroup
// operations, and calls that lead to one of them.
class Convergence {
 public:
  explicit Convergence(PassContext& context);

  // What code asks of the invocations that come to it, from least to most.
  enum class Need : uint8_t { kNothing, kTogether, kWholeWorkgroup };

  Need NeedOf(const Block* block) const;
  bool Matters(const Block* block) const { return NeedOf(block) != Need::kNothing; }

 private:
  bool in_module_ = false;
  InstMap<Need> in_function_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_CONVERGENCE_H_
