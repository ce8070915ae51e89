#include "passes/simplify/inlining.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/image_operands.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_folder.h"
#include "core/transform/inliner.h"
#include "passes/simplify/flow/inline_calls.h"

namespace spvlegal {
namespace {

// Inlining may add this many instructions, and this multiple of the module's size.
constexpr uint64_t kBaseBudget = 100000;
constexpr uint64_t kBudgetFactor = 4;

bool MayStoreWideReference(const Module& module) {
  if (module.pointer_bytes != 4) return false;
  if (!module.Mentions(spv::OpConvertUToAccelerationStructureKHR) &&
      std::ranges::none_of(module.variables, MayBeBufferArray)) {
    return false;
  }
  bool stores = false;
  module.ForEachInst(
      [&](const Inst* inst) { stores |= inst->op() == spv::OpStore && IsReference(StoreOp(inst).value()->type()); });
  return stores;
}

constexpr uint32_t kComponentOperand = 2;

// The position of the offset that has to be a constant, or 0. Only a gather or a fetch can take any other.
uint32_t OffsetOperand(const Inst* inst) {
  const uint32_t position = ImageMaskPosition(inst);
  const uint32_t bits = position != 0 ? inst->literal(position) : 0;
  const spv::Op op = inst->op();
  const bool takes_any = IsGather(op) || op == spv::OpImageFetch || op == spv::OpImageSparseFetch;
  const uint32_t kinds = spv::ImageOperandsConstOffsetMask | spv::ImageOperandsConstOffsetsMask;
  if ((bits & (takes_any ? kinds : kinds | spv::ImageOperandsOffsetMask)) == 0) return 0;
  return ImageOffsetPosition(inst, position);
}

uint32_t ComponentOperand(const Inst* inst) { return GathersComponent(inst->op()) ? kComponentOperand : 0; }

uint32_t SizeOperand(const Inst* inst) { return inst->op() == spv::OpCopyMemorySized ? 2 : 0; }

// Gives the position of an operand that should be a constant, or 0.
using OperandFinder = uint32_t (*)(const Inst*);

// Such as Rust's size_of.
Inst* ConstantResult(const Function* function) {
  const Inst* exit = function->entry() ? function->entry()->terminator() : nullptr;
  return Is(exit, spv::OpReturnValue) && IsConstant(SourceOf(exit)) ? SourceOf(exit) : nullptr;
}

class OperandFolder {
 public:
  explicit OperandFolder(Module& module) : folder_(module) {}

  // Returns whether an operand that is still no constant depends on a parameter.
  bool Run(const Function* function, std::span<const OperandFinder> finders) {
    needs_argument_ = false;
    function->ForEachInst([&](Inst* inst) {
      for (const OperandFinder finder : finders) {
        if (const uint32_t position = finder(inst)) FoldOperand(inst, position);
      }
    });
    return needs_argument_;
  }
  bool changed() const { return changed_; }

 private:
  void FoldOperand(Inst* user, uint32_t position) {
    if (IsConstant(user->arg(position))) return;
    const auto given = [&](const Inst* value) {
      needs_argument_ |= value->op() == spv::OpFunctionParameter;
      return value->op() == spv::OpFunctionCall ? ConstantResult(Callee(value)) : nullptr;
    };
    if (Inst* constant = folder_.FoldExpression(user->arg(position), given)) user->set_operand(position, constant);
    changed_ = true;
  }

  ConstantFolder folder_;
  bool needs_argument_ = false;
  bool changed_ = false;
};

void SelectAmongGathers(Builder& b, Inst* gather) {
  Inst* component = gather->arg(kComponentOperand);
  b.Before(gather);
  Inst* result = nullptr;
  for (uint64_t number = 0; number < 4; ++number) {
    Inst* constant = b.module().Int(component->type(), number);
    Inst* texels = b.Emit(gather->op(), gather->type(), gather->operands());
    texels->set_operand(kComponentOperand, constant);
    texels->set_attributes(gather->attributes());
    result = result ? b.Select(b.Compare(spv::OpIEqual, component, constant), texels, result) : texels;
  }
  b.Replace(gather, result);
}

// Inlines the functions of up to `largest` instructions in which such an operand depends on a parameter.
bool InlineAndFold(PassContext& context, std::span<const OperandFinder> finders, uint32_t largest) {
  Inliner inliner(context.module(), InliningBudget(context.module()));
  OperandFolder folder(context.module());
  InstMap<bool> is_wanted;
  const CallGraph& calls = context.call_graph();
  for (const Function* function : calls.callees_first()) {
    inliner.InlineAmong(calls.CallsIn(function), [&](const Inst* call) { return is_wanted.Get(Callee(call)); });
    if (!folder.Run(function, finders)) continue;
    uint32_t size = 0;
    function->ForEachInst([&](const Inst*) { ++size; });
    is_wanted[function] = size <= largest;
  }
  return folder.changed();
}

}  // namespace

uint64_t InliningBudget(const Module& module) { return kBaseBudget + kBudgetFactor * module.inst_count(); }

bool HasOpenOperand(const Inst* inst) {
  const uint32_t offset = OffsetOperand(inst);
  return (offset != 0 && !IsConstant(inst->arg(offset))) ||
         (GathersComponent(inst->op()) && !IsConstant(inst->arg(kComponentOperand)));
}

bool InlineForWideReferences(PassContext& context) {
  Module& module = context.module();
  if (context.failed() || !MayStoreWideReference(module)) return false;
  const auto takes_pointer = [](const Inst* call) {
    return std::ranges::any_of(Callee(call)->parameters(),
                               [](const Inst* each) { return IsLogicalPointer(each->type()); });
  };
  return !InlineFromTheTop(context, InliningBudget(module), takes_pointer).empty();
}

bool MakeCopySizesConstant(PassContext& context) {
  constexpr uint32_t kLargestWrapper = 64;
  const Module& module = context.module();
  if (context.failed() || !module.from_rust_gpu || !module.Mentions(spv::OpCopyMemorySized)) return false;
  return InlineAndFold(context, std::array{SizeOperand}, kLargestWrapper);
}

bool MakeOperandsConstant(PassContext& context) {
  Module& module = context.module();
  if (context.failed() || !module.Mentions(spv::OpTypeImage)) return false;
  return InlineAndFold(context, std::array{ComponentOperand, OffsetOperand}, UINT32_MAX);
}

bool SelectGatherComponents(PassContext& context) {
  Module& module = context.module();
  if (context.failed() || !module.MentionsAny({spv::OpImageGather, spv::OpImageSparseGather})) return false;
  Builder b(module);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (!GathersComponent(inst->op()) || IsConstant(inst->arg(kComponentOperand))) return;
    SelectAmongGathers(b, inst);
    changed = true;
  });
  return changed;
}

}  // namespace spvlegal
