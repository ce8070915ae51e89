#ifndef SPVLEGAL_PASSES_TARGET_UNLISTED_NEEDS_H_
#define SPVLEGAL_PASSES_TARGET_UNLISTED_NEEDS_H_

#include "core/ir/module.h"
#include "passes/target/requirements.h"

namespace spvlegal {

// Needs that the grammar does not list, since they depend on types and operands.
class UnlistedNeeds {
 public:
  UnlistedNeeds(const Module& module, Requirements& requirements) : module_(module), requirements_(requirements) {}

  // A type, constant, global variable or instruction set, which the code at `where` uses.
  void VisitGlobal(const Inst* global, const Inst* where);
  // Code and globals alike.
  void VisitInst(const Inst* inst, const Inst* where);

 private:
  void VisitImageType(const Inst* type, const Inst* where);
  void VisitImageAccess(const Inst* access);
  void VisitAtomic(const Inst* atomic);
  void VisitDescriptorIndex(const Inst* chain);
  void VisitGroupOperation(const Inst* inst);
  void VisitDotProduct(const Inst* inst);

  const Module& module_;
  Requirements& requirements_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_UNLISTED_NEEDS_H_
