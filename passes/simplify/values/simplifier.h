#ifndef SPVLEGAL_PASSES_SIMPLIFY_VALUES_SIMPLIFIER_H_
#define SPVLEGAL_PASSES_SIMPLIFY_VALUES_SIMPLIFIER_H_

#include <optional>
#include <vector>

#include "core/analysis/control_flow.h"
#include "passes/simplify/memory/known_memory.h"
#include "passes/simplify/memory/local_writes.h"
#include "passes/simplify/values/numbering.h"
#include "passes/simplify/values/rules.h"

namespace spvlegal {

// One walk of a function in reverse post-order. It folds constants and branches, applies the algebraic rules, and
// merges equal values. In a legal module it also forwards loads and drops dead stores. What becomes unused stays.
class Simplifier {
 public:
  Simplifier(Module& module, ConstantFolder& folder, bool is_legal);

  // Loads of the Private variables that only ever hold one constant then give that.
  void Learn(const LocalWrites& writes);
  // Returns whether another walk may find more.
  bool Run(Function& function);

 private:
  void VisitBlock(const Block* block);
  void VisitPhi(Inst* phi);
  void VisitBranch(Inst* branch);
  void Visit(Inst* inst);
  Inst* Simplified(Inst* inst);
  Inst* Loaded(Inst* load);
  bool Replace(Inst* inst, Inst* value);
  bool MayLead(const Block* from, const Block* to) const;

  Module& module_;
  Builder builder_;
  Rules rules_;
  ValueNumbering numbering_;
  std::optional<KnownMemory> memory_;
  InstMap<Inst*> only_values_;
  InstMap<bool> scratch_;

  // Of the current function.
  std::optional<ControlFlow> flow_;
  std::vector<bool> is_entered_;
  std::vector<uint32_t> sources_;
  bool folds_branches_ = false;
  bool may_find_more_ = false;
  bool has_folded_branch_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_VALUES_SIMPLIFIER_H_
