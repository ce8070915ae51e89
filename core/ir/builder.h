#ifndef SPVLEGAL_CORE_IR_BUILDER_H_
#define SPVLEGAL_CORE_IR_BUILDER_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/ir/inst.h"
#include "core/ir/module.h"

namespace spvlegal {

// Emits code at a cursor. Everything but Emit folds constants and trivial cases, so it may return an old value.
class Builder {
 public:
  explicit Builder(Module& module) : module_(module) {}

  Module& module() const { return module_; }
  Block* block() const { return block_; }

  // Moving the cursor to an instruction also takes over its location, and its NoContraction for float arithmetic.
  Builder& Before(Inst* inst);
  // Skips the phis and variables that follow.
  Builder& After(Inst* inst);
  // After the phis and variables.
  Builder& AtStart(Block* block);
  // Before the merge instruction and the terminator.
  Builder& BeforeExit(Block* block);
  // At the very end, for a block that has no terminator yet.
  Builder& AtEnd(Block* block);
  // Gives a function without blocks its first one.
  Builder& StartFunction(Function* function);
  void set_location(LocationId location) { location_ = location; }
  void set_no_contraction(bool enabled) { no_contraction_ = enabled; }

  Inst* Emit(spv::Op op, Inst* type, Operands operands = {});
  // Replaces `old` by `value`. If `value` is new code it takes over the name, NonUniform and RelaxedPrecision.
  // The cursor stays valid even if it stood at `old`.
  void Replace(Inst* old, Inst* value);

  // An operation whose result has the type of `a`.
  Inst* Unary(spv::Op op, Inst* a) { return Emit(op, a->type(), {a}); }
  Inst* Binary(spv::Op op, Inst* a, Inst* b);
  Inst* Binary(spv::Op op, Inst* a, uint64_t b) { return Binary(op, a, module_.Int(a->type(), b)); }
  // An operation whose result is one bool per lane.
  Inst* Compare(spv::Op op, Inst* a, Inst* b);
  Inst* Select(Inst* condition, Inst* if_true, Inst* if_false);
  Inst* Bitcast(Inst* type, Inst* value);
  // Changes the width, or only the signedness, of integers.
  Inst* ResizeInt(Inst* type, Inst* value, bool sign_extend = false);
  Inst* Glsl(uint32_t instruction, Inst* type, Operands arguments);
  Inst* Call(Function* callee, Operands arguments);

  Inst* Extract(Inst* composite, uint32_t index);
  Inst* Construct(Inst* type, Operands parts);
  // Fills all lanes of a vector type; a scalar type gives `scalar` back.
  Inst* Splat(Inst* type, Inst* scalar);
  // Copies part by part between types of one shape, where an array may stand for a vector. An integer keeps its value,
  // a bool is 0 or 1, and any other part keeps its bits.
  Inst* Reshape(Inst* type, Inst* value);

  // The bytes of a value as another type, by way of a local. Only before pointers are legal.
  Inst* Reinterpret(Inst* type, Inst* value);
  // The same address, in the same storage class, as a pointer to another type.
  Inst* CastPointer(Inst* pointer, Inst* pointee);
  // A device address `index * stride` bytes further on. The caller casts it to a pointer to `pointee`.
  Inst* StepAddress(Inst* address, Inst* index, uint64_t stride, const Inst* pointee);

  // A Function variable at the top of the current function.
  Inst* Local(Inst* pointee);
  Inst* Load(Inst* pointer);
  Inst* Store(Inst* pointer, Inst* value) { return Emit(spv::OpStore, nullptr, {pointer, value}); }
  // In the storage class of the base's type.
  Inst* AccessChain(Inst* base, Operands indices);

  // Structured control flow. These split the current block and leave the cursor in the merge block.
  void If(Inst* condition, const std::function<void()>& then);
  Inst* IfElse(Inst* condition, const std::function<Inst*()>& then, const std::function<Inst*()>& otherwise);
  // Runs `body` on the carried values for as long as `condition` holds; `body` assigns their next values. Returns
  // the values that the last test saw. Values computed in `condition` can be used in `body` and afterwards.
  std::vector<Inst*> While(std::vector<Inst*> carried, const std::function<Inst*(std::span<Inst* const>)>& condition,
                           const std::function<void(std::span<Inst*>)>& body);
  // for (i = first; i < end; i += step), unsigned.
  void For(Inst* first, Inst* end, Inst* step, const std::function<void(Inst*)>& body);
  // An array of `type`, made in a loop from what `convert` gives for each element of `array`.
  Inst* MapElements(Inst* type, Inst* array, const std::function<Inst*(Inst*)>& convert);

  // An empty block directly after the current one.
  Block* NewBlock();
  // Moves what follows the cursor to a new block and returns that. The cursor is left at the end of the first
  // half, which needs a terminator. A loop header keeps its OpLoopMerge.
  Block* Split();

 private:
  Inst* ConvertNumber(Inst* type, Inst* value);
  void PeelLoopHeader();
  Block* MoveTail();
  Inst* Fold(spv::Op op, Inst* a, Inst* b);

  Module& module_;
  Block* block_ = nullptr;
  Inst* before_ = nullptr;
  LocationId location_ = 0;
  bool no_contraction_ = false;
};

// Makes the phis of `block` expect from `new_predecessor` what they expected from `old_predecessor`.
void RetargetPhis(const Block* block, const Block* old_predecessor, Block* new_predecessor);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_BUILDER_H_
