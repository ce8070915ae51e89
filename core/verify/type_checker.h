#ifndef SPVLEGAL_CORE_VERIFY_TYPE_CHECKER_H_
#define SPVLEGAL_CORE_VERIFY_TYPE_CHECKER_H_

#include <cstdint>
#include <set>
#include <span>
#include <utility>

#include "core/ir/memory_operands.h"
#include "core/ir/module.h"
#include "core/verify/verifier.h"

namespace spvlegal::verify {

// An instruction, or the operation inside an OpSpecConstantOp.
struct Operation {
  spv::Op op;
  Inst* type;
  std::span<const Operand> operands;
  const Inst* inst;

  uint32_t size() const { return static_cast<uint32_t>(operands.size()); }
  Inst* arg(uint32_t position) const { return operands[position].id(); }
  Inst* TypeOf(uint32_t position) const { return arg(position)->type(); }
};

// Anything that a value can have but void.
inline bool IsDataType(const Inst* type) {
  return type && type->op() != spv::OpTypeVoid && type->op() != spv::OpTypeFunction;
}
// A cooperative matrix, a tensor or the like. Arithmetic takes them too, and is then left to the final validation.
bool IsExtensionType(const Inst* type);
// Whether an operand may be a type, a string or a function. All others but labels are values.
bool TakesNonValue(const Operation& operation, uint32_t position);

// Checks operand and result types. It relies on well-formed types, on the grammar's operand counts, and on values
// where TakesNonValue() says no. Throws Violation.
class TypeChecker {
 public:
  TypeChecker(const Module& module, Rules rules);

  void Check(const Operation& operation);
  void RequireType(const char* what, const Inst* actual, const Inst* wanted) {
    if (actual != wanted) RequireCompatible(what, actual, wanted);
  }
  // For an argument or a result.
  void RequirePassedType(const char* what, const Inst* actual, const Inst* wanted);
  // The parts of an OpCompositeConstruct or of a composite constant.
  void CheckParts(const Operation& operation);

 private:
  bool Compatible(const Inst* a, const Inst* b);
  void RequireCompatible(const char* what, const Inst* actual, const Inst* wanted);
  void CheckAccess(const Operation& operation, const Inst* value_type, uint32_t mask_position);
  void CheckAccessChain(const Operation& operation);
  void CheckCall(const Operation& operation);
  void CheckExtended(const Operation& operation) const;
  void CheckVectorOperation(const Operation& operation);
  void CheckMatrixOperation(const Operation& operation);
  void CheckInputRules(const Operation& operation);

  const Inst* glsl_;
  const Inst* opencl_;
  bool has_extension_types_;
  bool from_kernel_;
  uint32_t pointer_bytes_;
  bool is_input_;
  bool is_exact_;
  // Without it, comparing types that share parts could take exponential time.
  std::set<std::pair<const Inst*, const Inst*>> compatible_;
};

// Checks `operation` against a signature of core/verify/signatures.h, from operand `first` on.
void CheckSignature(const char* signature, const Operation& operation, uint32_t first = 0);
void CheckMemoryOperands(const MemoryOperands& operands);
// The part of `type` that the indices from operand `first` on select. With `steps`, the first moves the pointer.
const Inst* WalkIndices(const Operation& chain, const Inst* type, uint32_t first, bool steps);
// The result is a struct of two: one of the type of operand `first`, and one that fits the signature `second`.
void CheckPairResult(const Operation& operation, uint32_t first, const char* second);

}  // namespace spvlegal::verify

#endif  // SPVLEGAL_CORE_VERIFY_TYPE_CHECKER_H_
