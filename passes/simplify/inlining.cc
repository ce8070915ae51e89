#include "passes/simplify/inlining.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/inliner.h"

namespace spvlegal {
namespace {

// Inlining may add this many instructions, and this multiple of the module's size.
constexpr uint64_t kBaseBudget = 100000;
constexpr uint64_t kBudgetFactor = 4;
constexpr int kMaxFoldDepth = 8;

uint64_t Budget(const Module& module) { return kBaseBudget + kBudgetFactor * module.inst_count(); }

// Inlines the chosen calls of a function, and those that this brings in.
template <typename Choose>
void InlineCalls(Inliner& inliner, std::span<Inst* const> calls, uint64_t budget, Choose choose) {
  std::vector<Inst*> waiting(calls.begin(), calls.end());
  while (!waiting.empty() && inliner.copied() < budget) {
    Inst* call = waiting.back();
    waiting.pop_back();
    if (choose(call) && Inliner::CanInline(call)) inliner.Inline(call, waiting);
  }
}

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

bool IsGather(const Inst* inst) { return inst->op() == spv::OpImageGather || inst->op() == spv::OpImageSparseGather; }

constexpr uint32_t kComponentOperand = 2;

// The position of the operand of ConstOffset or ConstOffsets, or 0.
uint32_t OffsetOperand(const Inst* inst) {
  const uint32_t position = ImageMaskPosition(inst);
  const uint32_t bits = position != 0 ? inst->literal(position) : 0;
  if ((bits & (spv::ImageOperandsConstOffsetMask | spv::ImageOperandsConstOffsetsMask)) == 0) return 0;
  // Bias and Lod have one operand each, and Grad has two.
  const auto before = static_cast<uint32_t>(std::popcount(bits & 7) + std::popcount(bits & 4));
  return position + 1 + before;
}

uint32_t ComponentOperand(const Inst* inst) { return IsGather(inst) ? kComponentOperand : 0; }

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
  explicit OperandFolder(Module& module) : b_(module) {}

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
    b_.Before(user);
    if (Inst* constant = Fold(user->arg(position), kMaxFoldDepth)) user->set_operand(position, constant);
    changed_ = true;
  }

  // Null if the value is not known.
  Inst* Fold(Inst* value, int depth) {
    needs_argument_ |= value->op() == spv::OpFunctionParameter;
    if (!value->block() || depth == 0 || !value->zombie().empty()) return IsConstant(value) ? value : nullptr;
    const spv::Op op = value->op();
    if (op == spv::OpFunctionCall) return ConstantResult(Callee(value));
    const bool computes = op == spv::OpIAdd || op == spv::OpIMul;
    const bool converts = op == spv::OpBitcast || op == spv::OpCopyObject;
    const bool resizes = op == spv::OpSConvert || op == spv::OpUConvert;
    if (!computes && !converts && !resizes && op != spv::OpCompositeConstruct && op != spv::OpCompositeExtract)
      return nullptr;
    std::vector<Operand> parts(value->operands().begin(), value->operands().end());
    for (Operand& part : parts) {
      Inst* known = part.is_id() ? Fold(part.id(), depth - 1) : value;
      if (!known) return nullptr;
      if (part.is_id()) part = known;
    }
    Inst* result = parts[0].id();
    if (computes) result = b_.Binary(op, result, parts[1].id());
    if (converts) result = b_.Bitcast(value->type(), result);
    if (resizes) result = b_.ResizeInt(value->type(), result, op == spv::OpSConvert);
    if (op == spv::OpCompositeConstruct) result = b_.Construct(value->type(), parts);
    for (size_t i = 1; op == spv::OpCompositeExtract && i < parts.size(); ++i) {
      result = b_.Extract(result, parts[i].literal());
    }
    return IsConstant(result) && result->type() == value->type() ? result : nullptr;
  }

  Builder b_;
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
  const uint64_t budget = Budget(context.module());
  Inliner inliner(context.module());
  OperandFolder folder(context.module());
  InstMap<bool> is_wanted;
  const CallGraph& calls = context.call_graph();
  for (const Function* function : calls.callees_first()) {
    InlineCalls(inliner, calls.CallsIn(function), budget,
                [&](const Inst* call) { return is_wanted.Get(Callee(call)); });
    if (!folder.Run(function, finders)) continue;
    uint32_t size = 0;
    function->ForEachInst([&](const Inst*) { ++size; });
    is_wanted[function] = size <= largest;
  }
  return folder.changed();
}

}  // namespace

bool InlineForWideReferences(PassContext& context) {
  Module& module = context.module();
  if (context.failed() || !MayStoreWideReference(module)) return false;
  const uint64_t budget = Budget(module);
  Inliner inliner(module);
  const auto takes_pointer = [](const Inst* call) {
    return std::ranges::any_of(Callee(call)->parameters(),
                               [](const Inst* each) { return IsLogicalPointer(each->type()); });
  };
  // Callers first, so that only the functions that stay called grow.
  InstMap<bool> is_called;
  for (const EntryPoint& entry : module.entry_points) is_called[entry.function] = true;
  const CallGraph& calls = context.call_graph();
  for (const Function* function : std::views::reverse(calls.callees_first())) {
    if (!is_called.Get(function)) continue;
    InlineCalls(inliner, calls.CallsIn(function), budget, takes_pointer);
    function->ForEachInst([&](const Inst* inst) {
      if (inst->op() == spv::OpFunctionCall) is_called[Callee(inst)] = true;
    });
  }
  return inliner.copied() != 0;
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
  if (!InlineAndFold(context, std::array{ComponentOperand, OffsetOperand}, UINT32_MAX)) return false;
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    if (IsGather(inst) && !IsConstant(inst->arg(kComponentOperand))) SelectAmongGathers(b, inst);
  });
  return true;
}

}  // namespace spvlegal
