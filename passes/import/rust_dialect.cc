#include "passes/import/rust_dialect.h"

#include <algorithm>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/marks.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsConstantPointer(const Inst* value) {
  const bool is_table =
      value->op() == spv::OpVariable && value->size() != 0 && StorageOf(value) == spv::StorageClassPrivate;
  return (is_table || IsConstant(value)) && IsLogicalPointer(value->type());
}

bool HasBits(Inst* type) { return IsInt(ScalarOf(type)) || IsFloat(ScalarOf(type)) || IsPointer(type); }

class Translator {
 public:
  explicit Translator(Module& module)
      : module_(module), b_(module), keeps_non_uniform_(module.Declares(spv::CapabilityShaderNonUniform)) {}

  void Translate(Inst* inst) {
    if (!keeps_non_uniform_) module_.Undecorate(inst, spv::DecorationNonUniform);
    const Mark mark = ClassifyMark(inst->zombie());
    switch (inst->op()) {
      case spv::OpLoad:
        if (mark == Mark::kVolatileLoad) MakeVolatile(inst);
        return CastConstant(inst, kPointerOperand, inst->type());
      case spv::OpStore: return CastConstant(inst, kPointerOperand, StoreOp(inst).value()->type());
      case spv::OpCopyMemory:
        if (IsPointer(CopyOp(inst).target()->type()))
          CastConstant(inst, CopyOp::kSource, Pointee(CopyOp(inst).target()->type()));
        return;
      case spv::OpCopyMemorySized:
        if (CopyOp(inst).target()->op() == spv::OpFunctionParameter) module_.SetZombie(CopyOp(inst).target(), {});
        return;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpInBoundsPtrAccessChain: return TranslateChain(inst);
      case spv::OpBitcast: return TranslateBitcast(inst);
      case spv::OpShiftLeftLogical:
      case spv::OpShiftRightLogical: return WrapShiftCount(inst);
      case spv::OpIAdd:
        if (mark == Mark::kSaturatingAdd) Saturate(inst);
        return;
      case spv::OpISub:
        if (mark == Mark::kSaturatingSub) Saturate(inst);
        return;
      default: return;
    }
  }

 private:
  void CastConstant(Inst* user, uint32_t position, Inst* pointee) {
    Inst* pointer = user->arg(position);
    if (!pointee || !IsConstantPointer(pointer) || Pointee(pointer->type()) == pointee) return;
    b_.Before(user);
    user->set_operand(position, b_.CastPointer(pointer, pointee));
  }

  // A byte or a short is rotated by shifts whose counts are taken modulo 32.
  void WrapShiftCount(Inst* shift) {
    Inst* count = BinaryOp(shift).right();
    if (!IsInt(shift->type()) || !IsInt(count->type()) || BitWidth(shift->type()) >= 32) return;
    shift->set_operand(BinaryOp::kRight,
                       b_.Before(shift).Binary(spv::OpBitwiseAnd, count, BitWidth(shift->type()) - 1));
  }

  void MakeVolatile(Inst* load) {
    MemoryOperands operands = MemoryOperandsOf(load);
    operands.flags |= spv::MemoryAccessVolatileMask;
    SetMemoryOperands(module_, load, operands);
    module_.SetZombie(load, {});
  }

  void TranslateChain(Inst* chain) {
    Inst* base = ChainOp(chain).base();
    if (!IsLogicalPointer(base->type()) || !IsLogicalPointer(chain->type())) return;
    if (TypeAfterIndices(chain, chain->size()) == Pointee(chain->type())) return;
    if (IsPtrAccessChain(chain->op()) && chain->size() == 2)
      return CastConstant(chain, ChainOp::kBase, Pointee(chain->type()));
    if (IsConstantPointer(base) && !base->zombie().empty() && !IsStatic(base)) {
      // The type that the indices go through is lost.
      const Attributes mark = {.zombie = base->zombie(), .zombie_location = base->attributes()->zombie_location};
      return chain->ReplaceWith(module_.Intern(spv::OpUndef, chain->type(), {}, module_.NewAttributes(mark)));
    }
    if (chain->size() > 1) SplitMergedStep(chain);
  }

  // A step from a member is added to the member's index, as if the struct were an array.
  void SplitMergedStep(Inst* chain) {
    const uint32_t last = chain->size() - 1;
    const Inst* holder = TypeAfterIndices(chain, last);
    if (!IsStruct(holder) || !IsInt(chain->arg(last)->type()) || (last == 1 && IsPtrAccessChain(chain->op()))) return;
    std::vector<Inst*> steps;
    Inst* index = chain->arg(last);
    for (; index->op() == spv::OpIAdd && index->block() && steps.size() < limits::kNesting;
         index = BinaryOp(index).left()) {
      steps.push_back(BinaryOp(index).right());
    }
    const std::optional<uint64_t> sum = ConstantBits(index);
    if (!sum) return;
    std::vector<uint32_t> members;
    for (uint32_t i = 0; i < holder->size(); ++i) {
      if (holder->arg(i) == Pointee(chain->type())) members.push_back(i);
    }
    // Constants were added at once, so the member is known only if it is the one of its type.
    const bool is_member = std::ranges::count(members, *sum) != 0;
    if (!is_member && members.size() != 1) return;
    if (!is_member) steps.push_back(module_.Int(index->type(), *sum - members[0]));
    Inst* pointer = b_.Before(chain).Emit(chain->op(), chain->type(), chain->operands());
    pointer->set_operand(last, module_.Int(module_.U32Type(), is_member ? *sum : members[0]));
    for (Inst* step : steps) pointer = b_.Emit(spv::OpPtrAccessChain, chain->type(), {pointer, step});
    b_.Replace(chain, pointer);
  }

  void TranslateBitcast(Inst* cast) {
    Inst* value = SourceOf(cast);
    Inst* from = value->type();
    Inst* to = cast->type();
    if (!from || from == to || !cast->zombie().empty() || (HasBits(from) && HasBits(to))) return;
    b_.Before(cast);
    if (IsBool(from) && IsInt(to)) return b_.Replace(cast, b_.Select(value, module_.Int(to, 1), module_.Null(to)));
    if (IsInt(from) && IsBool(to)) return b_.Replace(cast, b_.Compare(spv::OpINotEqual, value, module_.Null(from)));
    b_.Replace(cast, b_.Reinterpret(to, value));
  }

  void Saturate(Inst* inst) {
    Inst* type = inst->type();
    Inst* a = BinaryOp(inst).left();
    Inst* b = BinaryOp(inst).right();
    if (!IsInt(type) || a->type() != type || b->type() != type) return;
    const bool adds = inst->op() == spv::OpIAdd;
    Inst* zero = module_.Null(type);
    Inst* wrapped = b_.Before(inst).Binary(inst->op(), a, b);
    if (!IsSigned(type)) {
      Inst* limit = adds ? b_.Unary(spv::OpNot, zero) : zero;
      Inst* overflows = adds ? b_.Compare(spv::OpULessThan, wrapped, a) : b_.Compare(spv::OpULessThan, a, b);
      return b_.Replace(inst, b_.Select(overflows, limit, wrapped));
    }
    // The sum has wrapped if its sign is that of neither operand, with `b` negated for a difference.
    Inst* flipped = b_.Binary(spv::OpBitwiseXor, a, wrapped);
    Inst* signs = b_.Binary(spv::OpBitwiseAnd, flipped, b_.Binary(spv::OpBitwiseXor, b, adds ? wrapped : a));
    Inst* overflows = b_.Compare(spv::OpSLessThan, signs, zero);
    Inst* greatest = b_.Binary(spv::OpShiftRightLogical, b_.Unary(spv::OpNot, zero), 1);
    Inst* sign = b_.Binary(spv::OpShiftRightArithmetic, a, BitWidth(type) - 1);
    b_.Replace(inst, b_.Select(overflows, b_.Binary(spv::OpBitwiseXor, sign, greatest), wrapped));
  }

  Module& module_;
  Builder b_;
  bool keeps_non_uniform_;
};

}  // namespace

bool TranslateRustDialect(PassContext& context) {
  Module& module = context.module();
  if (!module.from_rust_gpu) return false;
  Translator translator(module);
  module.ForEachInst([&](Inst* inst) { translator.Translate(inst); });
  return true;
}

}  // namespace spvlegal
