#include "passes/target/feature_walk.h"

#include <algorithm>
#include <utility>

#include "core/ir/query.h"
#include "passes/target/hints.h"
#include "passes/target/vulkan_features.h"

namespace spvlegal {
namespace {

using grammar::Kind;

bool IsEnum(Kind kind) {
  const grammar::Category category = grammar::CategoryOf(kind);
  return category == grammar::Category::kValueEnum || category == grammar::Category::kBitEnum;
}

bool SelectsFeatures(const grammar::OperandSpec& spec) {
  return IsEnum(spec.kind) || spec.kind == Kind::kIdScope || spec.kind == Kind::kIdMemorySemantics;
}

bool HasIds(std::span<const Operand> operands) { return std::ranges::any_of(operands, &Operand::is_id); }

// gl_PerVertex has these whether they are used or not.
bool IsDistanceMember(const Decoration& built_in) {
  const uint32_t which = built_in.operands.front().literal();
  return built_in.member != kNoMember && (which == spv::BuiltInClipDistance || which == spv::BuiltInCullDistance);
}

}  // namespace

void FeatureWalk::Walk() {
  for (EntryPoint& entry : module_.entry_points) WalkEntryPoint(entry);
  for (Function* function : module_.functions) WalkFunction(function);
  for (Inst* global : module_.variables) Reach(global, global);
  for (Inst* global : module_.pinned) Reach(global, nullptr);
}

FeatureWalk::OpPlan FeatureWalk::PlanFor(const Inst* inst, const Inst* where) {
  if (inst->op() >= plans_.size()) plans_.resize(inst->op() + 1);
  OpPlan& plan = plans_[inst->op()];
  if (std::exchange(plan.is_known, true) || inst->op() == kOpHeapCast) return plan;
  const grammar::Entry* entry = grammar::FindOp(inst->op());
  plan.is_foreign = !entry || !VulkanHas(*entry) || entry->last_version < module_.version;
  if (plan.is_foreign) return plan;
  VisitFeature(*entry, where);
  const auto selector = std::ranges::find_if(entry->operands(), SelectsFeatures);
  if (selector != entry->operands().end()) plan.first_selector = selector - entry->operands().begin();
  return plan;
}

void FeatureWalk::WalkEntryPoint(EntryPoint& entry) {
  Use(Kind::kExecutionModel, entry.model, entry.function);
  VisitEntryPoint(entry);
  for (const ExecutionMode& mode : entry.modes) {
    Use(Kind::kExecutionMode, mode.mode, entry.function);
    if (HasIds(mode.operands)) VisitFeature(*grammar::FindOp(spv::OpExecutionModeId), entry.function);
    ReachAll(mode.operands, entry.function);
  }
}

void FeatureWalk::WalkFunction(Function* function) {
  for (Block* block : function->blocks()) {
    if (!block->decorations().empty()) {
      Prepare(block);
      WalkDecorations(block, function);
    }
    for (Inst* inst = block->first(); inst; inst = inst->next()) WalkCode(inst);
  }
  WalkCode(function);
  for (Inst* parameter : function->parameters()) WalkCode(parameter);
}

void FeatureWalk::WalkCode(Inst* inst) {
  if (inst->attributes() || HasControls(inst->op())) Prepare(inst);
  if (inst->type() && !is_seen_.Get(inst->type())) Reach(inst->type(), inst);
  ReachAll(inst->operands(), inst);
  WalkInst(inst, inst);
}

void FeatureWalk::ReachAll(std::span<const Operand> operands, const Inst* where) {
  for (const Operand& operand : operands) {
    Inst* id = operand.is_id() ? operand.id() : nullptr;
    if (id && !id->parent() && id->op() != spv::OpFunction && !is_seen_.Get(id)) Reach(id, where);
  }
}

// Operands first, on an explicit stack: chains of specialization constants can be long.
void FeatureWalk::Reach(Inst* root, const Inst* where) {
  std::vector<std::pair<Inst*, bool>> stack = {{root, false}};
  while (!stack.empty()) {
    const auto [global, is_expanded] = stack.back();
    stack.pop_back();
    if (is_expanded) {
      if (global->attributes()) Prepare(global);
      VisitGlobal(global, where);
      WalkInst(global, where);
    } else if (global->op() != spv::OpFunction && !std::exchange(is_seen_[global], true)) {
      stack.emplace_back(global, true);
      if (global->type()) stack.emplace_back(global->type(), false);
      for (const Operand& operand : global->operands()) {
        if (operand.is_id()) stack.emplace_back(operand.id(), false);
      }
    }
  }
}

void FeatureWalk::WalkInst(Inst* inst, const Inst* where) {
  if (inst->attributes()) WalkDecorations(inst, where);
  const OpPlan plan = PlanFor(inst, where);
  if (plan.is_foreign) return VisitForeign(std::string(OpcodeName(inst->op())), where);
  if (plan.first_selector < inst->size())
    WalkOperands(grammar::FindOp(inst->op())->operands(), inst->operands(), where);
  VisitInst(inst, where);
}

void FeatureWalk::WalkDecorations(Inst* inst, const Inst* where) {
  for (const Decoration& decoration : inst->decorations()) {
    const spv::Decoration kind = decoration.kind;
    if (kind == kMemberName || IsInternal(kind)) continue;
    Use(Kind::kDecoration, kind, where);
    ReachAll(decoration.operands, where);
    if (decoration.member == kNoMember && HasIds(decoration.operands))
      VisitFeature(*grammar::FindOp(spv::OpDecorateId), where);
    if (kind == spv::DecorationBuiltIn && !IsDistanceMember(decoration))
      Use(Kind::kBuiltIn, decoration.operands.front().literal(), where);
    if (kind == spv::DecorationUserTypeGOOGLE) VisitFeature(*grammar::FindOp(spv::OpDecorateString), where);
    VisitDecoration(decoration, where);
  }
}

// Follows the grammar for as long as each operand is one word, and returns the operands that are left.
std::span<const Operand> FeatureWalk::WalkOperands(std::span<const grammar::OperandSpec> specs,
                                                   std::span<const Operand> operands, const Inst* where) {
  for (const grammar::OperandSpec& spec : specs) {
    if (operands.empty() || spec.quantifier == grammar::Quantifier::kAny || spec.kind == Kind::kLiteralString)
      return {};
    const Operand operand = operands.front();
    operands = operands.subspan(1);
    if (operand.is_id()) {
      if (SelectsFeatures(spec)) VisitScopeOrSemantics(spec.kind, ConstantBits(operand.id()).value_or(0), where);
    } else if (grammar::CategoryOf(spec.kind) == grammar::Category::kValueEnum) {
      operands = WalkOperands(Use(spec.kind, operand.literal(), where).operands(), operands, where);
    } else if (grammar::CategoryOf(spec.kind) == grammar::Category::kBitEnum) {
      for (uint32_t bits = operand.literal(); bits != 0; bits &= bits - 1) {
        operands = WalkOperands(Use(spec.kind, bits & -bits, where).operands(), operands, where);
      }
    }
  }
  return operands;
}

const grammar::Entry& FeatureWalk::Use(Kind kind, uint32_t value, const Inst* where) {
  const grammar::Entry* entry = grammar::FindEnumerant(kind, value);
  if (!entry) InternalError("an operand has a value that SPIR-V does not define");
  if (entry->capabilities().empty() || entry->capabilities().front() == spv::CapabilityShader || VulkanHas(*entry)) {
    VisitFeature(*entry, where);
  } else {
    VisitForeign("`" + std::string(entry->name()) + "`", where);
  }
  return *entry;
}

}  // namespace spvlegal
