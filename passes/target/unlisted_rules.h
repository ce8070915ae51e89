#ifndef SPVLEGAL_PASSES_TARGET_UNLISTED_RULES_H_
#define SPVLEGAL_PASSES_TARGET_UNLISTED_RULES_H_

#include "core/analysis/type_predicate.h"
#include "core/pass/pass_context.h"
#include "passes/target/requirements.h"

namespace spvlegal {

// Needs and limits that the grammar does not list, since they depend on types and operands.
class UnlistedRules {
 public:
  UnlistedRules(PassContext& context, Requirements& requirements) : context_(context), requirements_(requirements) {}

  // A type, constant, global variable or instruction set, which the code at `where` uses.
  void VisitGlobal(const Inst* global, const Inst* where);
  // Whether VisitCode has anything to say about this opcode.
  static bool AppliesTo(spv::Op op);
  void VisitCode(const Inst* inst);
  // Code or a constant whose type is a logical pointer.
  void VisitPointer(const Inst* pointer, const Inst* where);

 private:
  void VisitNumberType(const Inst* type, const Inst* where);
  void VisitImageType(const Inst* type, const Inst* where);
  void VisitVariable(const Inst* variable, const Inst* where);
  void VisitSpecConstantOp(const Inst* constant, const Inst* where);
  void VisitAtomic(const Inst* atomic);
  void VisitExtInst(const Inst* inst);
  void VisitDescriptorIndex(const Inst* chain);
  void NeedVariablePointers(const Inst* pointer, const Inst* where);
  void Refuse(const Inst* where, const std::string& what);

  PassContext& context_;
  Requirements& requirements_;
  TypeContains has_pointer_{IsLogicalPointer};
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_UNLISTED_RULES_H_
