#include "passes/pointers/analysis/followed_code.h"

#include <algorithm>

#include "core/analysis/type_predicate.h"
#include "core/ir/views.h"
#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {
namespace {

bool MakesData(const Inst* inst) {
  if (inst->op() == spv::OpStore) return IsReference(StoreOp(inst).value()->type());
  const bool converts = inst->op() == spv::OpConvertPtrToU || inst->op() == spv::OpBitcast;
  return converts && IsReference(SourceOf(inst)->type()) && !IsReference(inst->type());
}

}  // namespace

FollowedCode::FollowedCode(const Module& module, const DirectPointers& direct, InstMap<uint32_t>& numbers)
    : direct_(direct) {
  Number(module, numbers);
  if (follows_data_) Number(module, numbers);
}

void FollowedCode::FindRootless(const CallGraph& calls) {
  const auto is_plain_call = [&](const Inst* inst) {
    return inst->op() == spv::OpFunctionCall && BodyOf(Callee(inst)).is_rootless;
  };
  for (const Function* function : calls.callees_first()) {
    Body& body = BodyOf(function);
    body.is_rootless = body.number_count == body.code.size() + 1 && std::ranges::all_of(body.code, is_plain_call);
  }
}

bool FollowedCode::IsIndirect(const Inst* value) const {
  return IsReference(value->type()) && !direct_.IsDirect(value);
}

bool FollowedCode::IsFollowed(const Inst* inst, bool with_data) const {
  if (inst->op() == spv::OpFunctionCall || IsIndirect(inst)) return true;
  const bool is_data = inst->type() && !IsReference(inst->type()) && !IsBool(ScalarOf(inst->type()));
  if (with_data && (is_data || inst->op() == spv::OpStore)) return true;
  if (inst->op() == spv::OpReturnValue)
    return with_data || IsStructOfReferences(SourceOf(inst)->type()) || IsIndirect(SourceOf(inst));
  return std::ranges::any_of(inst->operands(), [&](Operand operand) {
    return operand.is_id() && operand.id()->op() != spv::OpFunction &&
           (IsIndirect(operand.id()) || IsStructOfReferences(operand.id()->type()));
  });
}

void FollowedCode::Number(const Module& module, InstMap<uint32_t>& numbers) {
  const bool with_data = follows_data_;
  bodies_.clear();
  size_ = 0;
  for (const Function* function : module.functions) {
    positions_[function] = static_cast<uint32_t>(bodies_.size());
    Body& body = bodies_.emplace_back();
    for (const Inst* parameter : function->parameters()) {
      if (IsReference(parameter->type()) ? IsIndirect(parameter) : with_data) {
        numbers[parameter] = body.number_count++;
      }
    }
    function->ForEachInst([&](Inst* inst) {
      ++body.size;
      if (!IsFollowed(inst, with_data)) return;
      numbers[inst] = body.number_count++;
      body.code.push_back(inst);
      body.has_phis |= inst->op() == spv::OpPhi;
      body.return_count += inst->op() == spv::OpReturnValue ? 1 : 0;
      follows_data_ |= MakesData(inst);
    });
    size_ += body.size;
  }
}

}  // namespace spvlegal
