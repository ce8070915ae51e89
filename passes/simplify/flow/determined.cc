#include "passes/simplify/flow/determined.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_folder.h"
#include "passes/simplify/memory/known_memory.h"

namespace spvlegal {
namespace {

// Of a chain straight into a variable.
uint32_t FirstMember(const Inst* pointer) {
  if (!IsAccessChain(pointer->op()) || ChainOp(pointer).indices().empty()) return kNoMember;
  const Inst* base = ChainOp(pointer).base();
  if (IsAccessChain(base->op()) || !IsStruct(Pointee(base->type()))) return kNoMember;
  return static_cast<uint32_t>(ConstantBits(ChainOp(pointer).indices()[0].id()).value_or(kNoMember));
}

}  // namespace

bool Determination::IsDetermined(const Inst* value) {
  steps_ = 0;
  consulted_.clear();
  return OfValue(value, kNoMember);
}

template <typename Test>
bool Determination::OfArguments(const Inst* parameter, const Test& test) {
  const std::span<Inst* const> calls = context_.call_graph().CallsTo(parameter->function());
  const uint32_t index = ParameterIndex(parameter);
  consulted_.push_back(parameter->function());
  // A few calls stand for all.
  constexpr size_t kMostCalls = 4;
  return !calls.empty() && std::ranges::all_of(calls.first(std::min(calls.size(), kMostCalls)),
                                               [&](const Inst* call) { return test(CallOp(call).argument(index)); });
}

bool Determination::OfValue(const Inst* value, uint32_t member) {
  if (!value->parent()) return IsKnownConstant(value) || value->op() == spv::OpExtInstImport;
  if (!Spend()) return false;
  const auto is_determined = [&](Operand operand) { return !operand.is_id() || OfValue(operand.id(), kNoMember); };
  switch (value->op()) {
    case spv::OpFunctionParameter: return OfArguments(value, [&](const Inst* given) { return OfValue(given, member); });
    case spv::OpFunctionCall: return OfResults(Callee(value), member);
    case spv::OpLoad: return OfMemory(AccessedPointer(value), member);
    case spv::OpPhi:
    case spv::OpVariable: return false;
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr: return std::ranges::any_of(value->operands(), is_determined);
    case spv::OpCompositeExtract: {
      const Inst* composite = ExtractOp(value).composite();
      return OfValue(composite, IsStruct(composite->type()) ? ExtractOp(value).first_index() : kNoMember);
    }
    case spv::OpCompositeConstruct:
      if (member < value->size()) return OfValue(value->arg(member), kNoMember);
      [[fallthrough]];
    default: {
      const Effects effects = EffectsOf(value);
      return !effects.reads && !effects.is_convergent && std::ranges::all_of(value->operands(), is_determined);
    }
  }
}

bool Determination::OfResults(const Function* function, uint32_t member) {
  consulted_.push_back(function);
  for (const Block* block : function->blocks()) {
    const Inst* exit = block->terminator();
    if (!Spend() || (exit->op() == spv::OpReturnValue && !OfValue(SourceOf(exit), member))) return false;
  }
  return function->entry() != nullptr;
}

bool Determination::OfMemory(Inst* pointer, uint32_t member) {
  if (!Spend()) return false;
  const Inst* base = BaseOf(pointer);
  if (base != pointer) member = FirstMember(pointer);
  for (; pointer != base; pointer = ChainOp(pointer).base()) {
    for (const Operand& index : ChainOp(pointer).indices()) {
      if (!OfValue(index.id(), kNoMember)) return false;
    }
  }
  if (base->op() == spv::OpFunctionParameter) {
    return writes_.AreAllKnown(base) && !writes_.IsStored(base) &&
           OfArguments(base, [&](Inst* given) { return OfMemory(given, member); });
  }
  if (base->op() != spv::OpVariable) return false;
  return StorageOf(base) == spv::StorageClassFunction ? OfStores(base, member) : writes_.OnlyValue(base) != nullptr;
}

// A flag that is set in two places is rarely a constant.
bool Determination::OfStores(const Inst* variable, uint32_t member) {
  uint32_t count = VariableOp(variable).initializer() ? 1 : 0;
  const bool has_parts = member == kNoMember && IsComposite(Pointee(variable->type()));
  const auto is_determined = [&](const Inst* store) {
    const bool is_whole = AccessedPointer(store) == variable;
    const uint32_t stored = FirstMember(AccessedPointer(store));
    if (!Spend()) return false;
    if (member != kNoMember && stored != kNoMember && stored != member) return true;
    return (++count == 1 || (has_parts && !is_whole)) && OfValue(StoreOp(store).value(), is_whole ? member : kNoMember);
  };
  return writes_.AreAllKnown(variable) && writes_.AllStores(variable, is_determined) && count != 0;
}

}  // namespace spvlegal
