#ifndef SPVLEGAL_CORE_IR_VIEWS_H_
#define SPVLEGAL_CORE_IR_VIEWS_H_

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>

#include "core/ir/inst.h"
#include "core/ir/query.h"

namespace spvlegal {

// Names for the operands of instructions: `StoreOp(inst).value()`. A view is a pointer, and reads the instruction as it
// is now. Its constants are positions, for Inst::set_operand: `inst->set_operand(StoreOp::kValue, value)`.
class OperandView {
 public:
  explicit OperandView(const Inst* inst) : inst_(inst) {}

 protected:
  const Inst* inst() const { return inst_; }
  Inst* At(uint32_t position) const { return inst_->arg(position); }
  Inst* IfGiven(uint32_t position) const { return position < inst_->size() ? At(position) : nullptr; }
  Block* BlockAt(uint32_t position) const { return AsBlock(At(position)); }
  std::span<Operand> From(uint32_t position) const { return inst_->operands().subspan(position); }

 private:
  const Inst* inst_;
};

// Values.

// What a conversion, a cast, a copy, a negation, a return or the like works on.
inline constexpr uint32_t kSourceOperand = 0;
inline Inst* SourceOf(const Inst* inst) { return inst->arg(kSourceOperand); }

// Arithmetic, shifts and comparisons.
struct BinaryOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kLeft, kRight };
  Inst* left() const { return At(kLeft); }
  Inst* right() const { return At(kRight); }
};

struct SelectOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kCondition, kIfTrue, kIfFalse };
  Inst* condition() const { return At(kCondition); }
  Inst* if_true() const { return At(kIfTrue); }
  Inst* if_false() const { return At(kIfFalse); }
};

// OpCompositeExtract, whose indices are literals, and OpVectorExtractDynamic.
struct ExtractOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kComposite, kFirstIndex };
  Inst* composite() const { return At(kComposite); }
  std::span<Operand> indices() const { return From(kFirstIndex); }
  uint32_t first_index() const { return inst()->literal(kFirstIndex); }
  Inst* dynamic_index() const { return At(kFirstIndex); }
};

// OpCompositeInsert.
struct InsertOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kPart, kComposite, kFirstIndex };
  Inst* part() const { return At(kPart); }
  Inst* composite() const { return At(kComposite); }
  std::span<Operand> indices() const { return From(kFirstIndex); }
  uint32_t first_index() const { return inst()->literal(kFirstIndex); }
};

struct DynamicInsertOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kVector, kPart, kIndex };
  Inst* vector() const { return At(kVector); }
  Inst* part() const { return At(kPart); }
  Inst* index() const { return At(kIndex); }
};

struct ShuffleOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kFirst, kSecond, kFirstLane };
  Inst* first() const { return At(kFirst); }
  Inst* second() const { return At(kSecond); }
  std::span<Operand> lanes() const { return From(kFirstLane); }
};

// OpSpecConstantOp.
struct ConstantOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kOpcode, kFirstOperand };
  spv::Op op() const { return static_cast<spv::Op>(inst()->literal(kOpcode)); }
  std::span<Operand> operands() const { return From(kFirstOperand); }
};

// The opcode of code, or the one that an OpSpecConstantOp computes with.
inline spv::Op OperationOf(const Inst* inst) {
  return inst->op() == spv::OpSpecConstantOp ? ConstantOp(inst).op() : inst->op();
}
inline std::span<Operand> OperandsOfOperation(const Inst* inst) {
  return inst->op() == spv::OpSpecConstantOp ? ConstantOp(inst).operands() : inst->operands();
}

struct ExtInstOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kSet, kNumber, kFirstArgument };
  Inst* set() const { return At(kSet); }
  std::string_view set_name() const { return set()->name(); }
  uint32_t number() const { return inst()->literal(kNumber); }
  std::span<Operand> arguments() const { return From(kFirstArgument); }
  Inst* argument(uint32_t index) const { return At(kFirstArgument + index); }
};

// Memory.

struct VariableOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kStorage, kInitializer };
  Inst* pointee() const { return Pointee(inst()->type()); }
  // Null if it has none.
  Inst* initializer() const { return IfGiven(kInitializer); }
};

// What a load, a store or an atomic accesses, or a copy writes to.
inline constexpr uint32_t kPointerOperand = 0;
inline Inst* AccessedPointer(const Inst* access) { return access->arg(kPointerOperand); }

struct LoadOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kMask = 1 };
  Inst* pointer() const { return At(kPointerOperand); }
  bool has_mask() const { return inst()->size() > kMask; }
  bool is_volatile() const { return has_mask() && (inst()->literal(kMask) & spv::MemoryAccessVolatileMask) != 0; }
};

struct StoreOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kValue = 1, kMask };
  Inst* pointer() const { return At(kPointerOperand); }
  Inst* value() const { return At(kValue); }
  bool has_mask() const { return inst()->size() > kMask; }
};

// Of a load or a store.
inline Inst* AccessedType(const Inst* access) {
  return access->op() == spv::OpStore ? StoreOp(access).value()->type() : access->type();
}

// OpCopyMemory and OpCopyMemorySized.
struct CopyOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kTarget, kSource, kSize };
  Inst* target() const { return At(kTarget); }
  Inst* source() const { return At(kSource); }
  // Null unless it is sized.
  Inst* size() const { return inst()->op() == spv::OpCopyMemorySized ? At(kSize) : nullptr; }
};

// An access chain of any of the four typed kinds, as code or as a constant. The positions are those of code.
struct ChainOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kBase, kFirstIndex };
  Inst* base() const { return OperandsOfOperation(inst())[kBase].id(); }
  // By how many objects an OpPtrAccessChain moves its base. Null for any other chain.
  Inst* element() const { return steps() ? OperandsOfOperation(inst())[kFirstIndex].id() : nullptr; }
  // Those that lead into the object.
  std::span<Operand> indices() const { return OperandsOfOperation(inst()).subspan(kFirstIndex + (steps() ? 1 : 0)); }

 private:
  bool steps() const { return IsPtrAccessChain(OperationOf(inst())); }
};

struct ArrayLengthOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kMember = 1 };
  Inst* pointer() const { return At(kPointerOperand); }
  uint32_t member() const { return inst()->literal(kMember); }
};

struct AtomicOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kScope = 1, kSemantics, kUnequalSemantics };
  Inst* pointer() const { return At(kPointerOperand); }
  Inst* scope() const { return At(kScope); }
  Inst* semantics() const { return At(kSemantics); }
  bool compares() const {
    return inst()->op() == spv::OpAtomicCompareExchange || inst()->op() == spv::OpAtomicCompareExchangeWeak;
  }
  Inst* unequal_semantics() const { return At(kUnequalSemantics); }
  uint32_t value_position() const { return compares() ? kUnequalSemantics + 1 : kSemantics + 1; }
  // Null for a load, an increment and the like.
  Inst* value() const { return IfGiven(value_position()); }
  Inst* comparator() const { return At(value_position() + 1); }
};

struct ControlBarrierOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kExecutionScope, kMemoryScope, kSemantics };
  Inst* execution_scope() const { return At(kExecutionScope); }
  Inst* memory_scope() const { return At(kMemoryScope); }
  Inst* semantics() const { return At(kSemantics); }
};

struct MemoryBarrierOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kScope, kSemantics };
  Inst* scope() const { return At(kScope); }
  Inst* semantics() const { return At(kSemantics); }
};

// A group or subgroup instruction. Reductions and scans have an operation before their value.
struct GroupOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kScope, kOperation };
  Inst* scope() const { return At(kScope); }
  bool has_operation() const { return inst()->size() > kOperation && !inst()->operands()[kOperation].is_id(); }
  spv::GroupOperation operation() const { return static_cast<spv::GroupOperation>(inst()->literal(kOperation)); }
  uint32_t value_position() const { return has_operation() ? kOperation + 1 : kOperation; }
  Inst* value() const { return At(value_position()); }
  // The invocation, the distance or the size of a cluster that follows the value. Null if there is none.
  Inst* after_value() const { return IfGiven(value_position() + 1); }
};

// A read, a write, a sample, a query or a texel pointer.
struct ImageOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kImage, kCoordinate, kTexel };
  Inst* image() const { return At(kImage); }
  Inst* coordinate() const { return At(kCoordinate); }
  Inst* texel() const { return At(kTexel); }
};

struct SampledImageOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kImage, kSampler };
  Inst* image() const { return At(kImage); }
  Inst* sampler() const { return At(kSampler); }
};

// Control flow.

struct CallOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kCallee, kFirstArgument };
  Function* callee() const { return AsFunction(At(kCallee)); }
  std::span<Operand> arguments() const { return From(kFirstArgument); }
  Inst* argument(size_t index) const { return At(kFirstArgument + static_cast<uint32_t>(index)); }
};

// Its place among its function's, from 0.
inline uint32_t ParameterIndex(const Inst* parameter) {
  const std::span<Inst* const> all = parameter->function()->parameters();
  return static_cast<uint32_t>(std::ranges::find(all, parameter) - all.begin());
}

struct PhiOp : OperandView {
  using OperandView::OperandView;
  struct Incoming {
    Inst* value;
    Block* block;
    uint32_t position;  // Of the value. The block follows it.
  };
  uint32_t count() const { return inst()->size() / 2; }
  Incoming operator[](uint32_t index) const { return {At(2 * index), BlockAt(2 * index + 1), 2 * index}; }
  auto incoming() const {
    return std::views::iota(0U, count()) | std::views::transform([phi = *this](uint32_t index) { return phi[index]; });
  }
};

struct BranchOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kTarget };
  Block* target() const { return BlockAt(kTarget); }
};

struct ConditionalOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kCondition, kIfTrue, kIfFalse };
  Inst* condition() const { return At(kCondition); }
  Block* if_true() const { return BlockAt(kIfTrue); }
  Block* if_false() const { return BlockAt(kIfFalse); }
};

struct SwitchOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kSelector, kDefault, kFirstCase };
  struct Case {
    uint64_t value;  // Its low 64 bits, as they are written.
    Block* target;
    uint32_t position;  // Of the target. The words of the value stand before it.
  };
  Inst* selector() const { return At(kSelector); }
  Block* default_target() const { return BlockAt(kDefault); }
  uint32_t value_words() const { return (BitWidth(selector()->type()) + 31) / 32; }
  uint32_t count() const { return (inst()->size() - kFirstCase) / (value_words() + 1); }
  Case operator[](uint32_t index) const {
    const uint32_t words = value_words();
    const uint32_t first = kFirstCase + index * (words + 1);
    const uint64_t high = words > 1 ? inst()->literal(first + 1) : 0;
    return {(high << 32) | inst()->literal(first), BlockAt(first + words), first + words};
  }
  auto cases() const {
    return std::views::iota(0U, count()) | std::views::transform([all = *this](uint32_t index) { return all[index]; });
  }
};

// OpSelectionMerge and OpLoopMerge.
struct MergeOp : OperandView {
  using OperandView::OperandView;
  enum : uint8_t { kMergeBlock, kContinueTarget, kLoopControl };
  Block* merge_block() const { return BlockAt(kMergeBlock); }
  Block* continue_target() const { return BlockAt(kContinueTarget); }
  uint32_t loop_control() const { return inst()->literal(kLoopControl); }
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_VIEWS_H_
