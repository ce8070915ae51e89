#ifndef SPVLEGAL_CORE_TRANSFORM_CONSTANT_FOLDER_H_
#define SPVLEGAL_CORE_TRANSFORM_CONSTANT_FOLDER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/module.h"

namespace spvlegal {

// A constant whose value is known now: not specializable, undefined or marked.
bool IsKnownConstant(const Inst* value);

// The bits that all lanes of a known scalar or vector have.
std::optional<uint64_t> SplatBits(const Inst* value);

// Computes instructions whose operands are constants. A result is one that every device may give.
class ConstantFolder {
 public:
  explicit ConstantFolder(Module& module);

  // The result of `inst` for these operands, or null.
  Inst* Fold(const Inst* inst, Operands operands);
  // The constant that `value` comes to, or null. `given` answers the same for the phis, parameters and calls in it.
  using Given = std::function<Inst*(const Inst*)>;
  Inst* FoldExpression(Inst* value, const Given& given);
  // Of a known composite.
  Inst* Part(const Inst* constant, uint64_t index);
  // Whether the module may have constants, phis and selects of the type. A narrow number that it may only load and
  // store is not plain, and nor is a pointer, a handle or what holds one.
  bool IsPlain(const Inst* type) { return type && !is_special_(type); }

 private:
  Inst* FoldOperandsFirst(Inst* value, const Given& given);
  Inst* Extract(Inst* composite, Operands indices);
  Inst* Insert(Inst* part, const Inst* composite, Operands indices);
  Inst* Construct(Inst* type, Operands parts);
  Inst* Shuffle(Inst* type, Operands operands);
  Inst* Bitcast(Inst* type, Inst* value);
  Inst* Reduce(const Inst* lanes, bool is_all);
  Inst* ByLanes(const Inst* inst, Operands arguments);
  Inst* Lane(Inst* value, uint32_t lane);
  Inst* Scalar(Inst* type, uint64_t bits);

  Module& module_;
  TypeContains is_special_;
  bool rounds_to_nearest_;
  uint32_t steps_ = 0;
  std::vector<Operand> parts_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_CONSTANT_FOLDER_H_
