#ifndef SPVLEGAL_CORE_TRANSFORM_SIGNATURE_H_
#define SPVLEGAL_CORE_TRANSFORM_SIGNATURE_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/module.h"
#include "core/ir/views.h"

namespace spvlegal {

// Changes what a function takes, and its calls to match. The caller gives each old parameter's uses something else.

// The parameters that a function is to have.
class NewParameters {
 public:
  NewParameters(Module& module, Function* function) : module_(module), function_(function) {}

  void Keep(Inst* old) { list_.push_back(old); }
  Inst* Add(Inst* type) { return list_.emplace_back(module_.NewParameter(function_, type)); }
  size_t size() const { return list_.size(); }

  // Until then the function has its old ones.
  void Apply() const { module_.SetParameters(function_, list_); }

 private:
  Module& module_;
  Function* function_;
  std::vector<Inst*> list_;
};

// For each parameter that `changes`, `replace(old, index, parameters)` adds any number of others. Returns whether there
// was one.
template <typename Changes, typename Replace>
bool ReplaceParameters(Module& module, Function* function, const Changes& changes, const Replace& replace) {
  if (std::ranges::none_of(function->parameters(), changes)) return false;
  NewParameters parameters(module, function);
  uint32_t index = 0;
  for (Inst* old : function->parameters()) {
    if (changes(old)) {
      replace(old, index, parameters);
    } else {
      parameters.Keep(old);
    }
    ++index;
  }
  parameters.Apply();
  return true;
}

template <typename Goes>
bool RemoveParameters(Module& module, Function* function, const Goes& goes) {
  return ReplaceParameters(module, function, goes, [](Inst*, uint32_t, NewParameters&) {});
}

Inst* AppendParameter(Module& module, Function* function, Inst* type);

// `replace(old, index, operands)` appends what stands for each argument.
template <typename Replace>
void ReplaceArguments(Module& module, Inst* call, const Replace& replace) {
  std::vector<Operand> operands = {Callee(call)};
  uint32_t index = 0;
  for (const Operand& old : CallOp(call).arguments()) replace(old.id(), index++, operands);
  module.Rewrite(call, spv::OpFunctionCall, operands);
}

// Makes the call anew at the cursor, with the result type that its callee has now. The old one is the caller's to
// erase.
inline Inst* RepeatCall(Builder& builder, const Inst* call) {
  return builder.Emit(spv::OpFunctionCall, Callee(call)->type(), call->operands());
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_SIGNATURE_H_
