#ifndef SPVLEGAL_PASSES_INTEGERS_NARROWING_PLAN_H_
#define SPVLEGAL_PASSES_INTEGERS_NARROWING_PLAN_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Of a scalar or vector type.
bool IsInt64(Inst* type);

// A constant right shift of a constant left shift by 32 or more: the way compilers spell a sign extension.
bool IsShiftPair(const Inst* inst);

class Ranges;

// Decides what can be done on low words. Known ranges flow forward; then the bits that each 64-bit value's users
// depend on flow backward. A value that fits a word is rebuilt from its low word, so it needs only that of its
// operands.
class NarrowingPlan {
 public:
  explicit NarrowingPlan(PassContext& context);

  // The opcode that does the instruction's work on the low words of its operands, or OpNop if it has to stay.
  // Parameters and functions have their own opcode.
  spv::Op WordOp(const Inst* inst) const;
  // Whether the upper half of a narrowed value is its sign, rather than zero.
  bool IsSigned(const Inst* value) const { return states_.Get(value).is_signed; }
  uint64_t Demanded(const Inst* value) const { return states_.Get(value).demanded; }

 private:
  struct State {
    uint64_t demanded = 0;
    spv::Op word_op = spv::OpNop;  // Gives the low word of the result, or all of a result that is not 64-bit.
    bool fits = false;
    bool is_signed = false;
    bool is_queued = false;
  };

  void Classify(const Ranges& ranges, Inst* inst);
  void Demand(Inst* value, uint64_t bits);
  void Propagate(Inst* inst);
  uint64_t OperandBits(const Inst* inst, uint32_t position, uint64_t bits) const;

  InstMap<State> states_;
  // The arguments of a parameter, or the returned values of a function. Only for look-up.
  std::unordered_map<const Inst*, std::vector<Inst*>> sources_;
  std::vector<Inst*> work_;
};

// Whether the operand is an index or a count, of which only the low word can matter.
bool IsSmallOperand(const Inst* inst, uint32_t position);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_NARROWING_PLAN_H_
