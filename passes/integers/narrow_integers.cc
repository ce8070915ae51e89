#include "passes/integers/narrow_integers.h"

#include <algorithm>
#include <utility>

#include "core/ir/builder.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"
#include "passes/integers/narrowing_plan.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

// Replaces each planned value by the extension of a word. Its narrowed users then look through that extension.
class Narrower {
 public:
  explicit Narrower(PassContext& context)
      : module_(context.module()), builder_(module_), plan_(context), old_count_(module_.inst_count()) {}

  void Run() {
    for (Function* function : module_.functions) {
      if (function->entry()) NarrowSignature(function);
    }
    for (const Function* function : module_.functions) {
      for (const Block* block : BlocksInOrder(*function)) {
        for (Inst* inst : block->insts()) {
          if (inst->index() < old_count_) Visit(inst);
        }
      }
    }
    for (Inst* phi : phis_) {
      for (const PhiOp::Incoming incoming : PhiOp(phi).incoming()) {
        builder_.BeforeExit(incoming.block);
        phi->set_operand(incoming.position, Low(incoming.value));
      }
    }
  }

 private:
  Inst* WordType(Inst* type) { return IsInt64(type) ? module_.VectorType(module_.U32Type(), Lanes(type)) : type; }

  // The low word of each lane of a 64-bit value; any other value as it is.
  Inst* Low(Inst* value) {
    Inst* type = WordType(value->type());
    if (type == value->type()) return value;
    if (Is(value, spv::OpBitcast) && IsInt64(SourceOf(value)->type())) value = SourceOf(value);
    if (Is(value, spv::OpUndef) || Is(value, spv::OpConstantNull)) return module_.Null(type);
    if (Is(value, spv::OpConstantComposite)) {
      std::vector<Operand> lanes(value->operands().begin(), value->operands().end());
      for (Operand& lane : lanes) lane = Low(lane.id());
      return builder_.Construct(type, lanes);
    }
    if (Is(value, spv::OpBitcast) && SourceOf(value)->type() == module_.VectorType(module_.U32Type(), 2)) {
      return builder_.Extract(SourceOf(value), 0);
    }
    return builder_.ResizeInt(type, value);
  }

  void Replace(Inst* old, Inst* word) {
    if (old->attributes() && word->parent() && word->index() >= old_count_) {
      if (word->name().empty() && !old->name().empty()) module_.SetName(word, old->name());
      if (old->Has(spv::DecorationNonUniform)) module_.Decorate(word, spv::DecorationNonUniform);
    }
    const bool is_signed = plan_.IsSigned(Is(old, spv::OpFunctionCall) ? Callee(old) : old);
    old->ReplaceWith(IsInt64(old->type()) ? builder_.ResizeInt(old->type(), word, is_signed) : word);
  }

  void NarrowSignature(Function* function) {
    const auto is_narrowed = [&](const Inst* inst) { return plan_.WordOp(inst) != spv::OpNop; };
    if (is_narrowed(function)) function->set_type(WordType(function->type()));
    builder_.AtStart(function->entry());
    ReplaceParameters(module_, function, is_narrowed, [&](Inst* old, uint32_t /*index*/, NewParameters& parameters) {
      Replace(old, parameters.Add(WordType(old->type())));
    });
  }

  void Visit(Inst* inst) {
    builder_.Before(inst);
    const spv::Op op = inst->op();
    if (op == spv::OpFunctionCall) return VisitCall(inst);
    if (op == spv::OpReturnValue && SourceOf(inst)->type() != inst->function()->type()) {
      return inst->set_operand(kSourceOperand, Low(SourceOf(inst)));
    }
    if (IsInt64(inst->type()) && plan_.Demanded(inst) == 0 && !HasEffects(inst)) {
      return inst->ReplaceWith(module_.Null(inst->type()));
    }
    if (const spv::Op word_op = plan_.WordOp(inst); word_op != spv::OpNop) return Replace(inst, OnWords(inst, word_op));
    if ((op == spv::OpUConvert || op == spv::OpSConvert) && IsInt64(SourceOf(inst)->type()) &&
        BitWidth(inst->type()) <= 32) {
      return Replace(inst, builder_.ResizeInt(inst->type(), Low(SourceOf(inst))));
    }
    if ((op == spv::OpUConvert || op == spv::OpSConvert) && IsInt64(inst->type()) && ConstantBits(SourceOf(inst))) {
      return inst->ReplaceWith(builder_.ResizeInt(inst->type(), SourceOf(inst), op == spv::OpSConvert));
    }
    for (uint32_t i = 0; i < inst->size(); ++i) {
      if (IsSmallOperand(inst, i)) inst->set_operand(i, Low(inst->arg(i)));
    }
    // The bits of its operands that nothing depends on may have changed.
    if (IsInt64(inst->type()) && inst->attributes()) {
      module_.Undecorate(inst, spv::DecorationNoSignedWrap);
      module_.Undecorate(inst, spv::DecorationNoUnsignedWrap);
    }
  }

  void VisitCall(Inst* call) {
    const Function* callee = Callee(call);
    for (uint32_t i = 0; i < CallOp(call).arguments().size(); ++i) {
      Inst* argument = CallOp(call).argument(i);
      const bool is_narrowed = callee->parameters()[i]->type() != argument->type();
      if (is_narrowed) call->set_operand(CallOp::kFirstArgument + i, Low(argument));
    }
    if (callee->type() != call->type()) Replace(call, RepeatCall(builder_, call));
  }

  Inst* OnWords(Inst* inst, spv::Op op) {
    Inst* type = WordType(inst->type());
    if (op == spv::OpPhi) {
      Inst* phi = phis_.emplace_back(builder_.Emit(op, type, inst->operands()));
      builder_.After(inst);
      return phi;
    }
    if (IsShiftPair(inst) && IsInt64(inst->type())) return OnShiftPair(inst);
    std::vector<Operand> operands(inst->operands().begin(), inst->operands().end());
    for (Operand& operand : operands) {
      if (operand.is_id()) operand = Low(operand.id());
    }
    if (op == spv::OpBitcast || op == spv::OpCopyObject) return operands[0].id();
    if (op == spv::OpCompositeExtract) return builder_.Extract(operands[0].id(), ExtractOp(inst).first_index());
    const bool is_binary =
        (op >= spv::OpIAdd && op <= spv::OpSMod) || (op >= spv::OpShiftRightLogical && op <= spv::OpBitwiseAnd);
    return is_binary ? builder_.Binary(op, operands[0].id(), operands[1].id()) : builder_.Emit(op, type, operands);
  }

  Inst* OnShiftPair(Inst* inst) {
    const Inst* inner = BinaryOp(inst).left();
    const uint64_t right = ConstantBits(BinaryOp(inst).right()).value_or(0);
    Inst* high = builder_.Binary(spv::OpShiftLeftLogical, Low(BinaryOp(inner).left()),
                                 ConstantBits(BinaryOp(inner).right()).value_or(0) - 32);
    return right < 32 ? builder_.Binary(spv::OpShiftLeftLogical, high, 32 - right)
                      : builder_.Binary(inst->op(), high, right - 32);
  }

  Module& module_;
  Builder builder_;
  NarrowingPlan plan_;
  uint32_t old_count_;
  Values phis_;
};

bool HasIncidentalInt64(const PassContext& context) {
  const Module& module = context.module();
  const bool is_asked_for = module.AsksFor(spv::CapabilityInt64);
  return (!is_asked_for || context.options().Forbids(spv::CapabilityInt64)) &&
         std::ranges::any_of(module.interned(), [](Inst* global) { return IsInt(global) && IsInt64(global); });
}

}  // namespace

bool NarrowIntegers(PassContext& context) {
  if (!HasIncidentalInt64(context)) return false;
  Narrower(context).Run();
  return true;
}

}  // namespace spvlegal
