#ifndef SPVLEGAL_CORE_IR_FUNCTION_COPIER_H_
#define SPVLEGAL_CORE_IR_FUNCTION_COPIER_H_

#include <functional>
#include <utility>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// Adds copies of functions to their module. One copier serves a whole pass.
class FunctionCopier {
 public:
  // Told of each parameter and each instruction that is copied.
  using Observer = std::function<void(const Inst* original, const Inst* copy)>;

  FunctionCopier(Module& module, Observer observer) : module_(module), observer_(std::move(observer)) {}

  Function* Copy(const Function* original);

 private:
  Inst* CopyInst(const Inst* original);

  Module& module_;
  Observer observer_;
  InstMap<Inst*> copies_;
  std::vector<Inst*> parameters_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_FUNCTION_COPIER_H_
