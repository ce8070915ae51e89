// What the result of the analysis answers.
#include <algorithm>

#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/image_types.h"
#include "core/ir/query.h"
#include "passes/pointers/analysis/argument_origins.h"
#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {

bool IsStructOfReferences(const Inst* type) {
  return IsStruct(type) &&
         std::ranges::any_of(type->operands(), [](Operand member) { return IsReference(member.id()); });
}

bool ProvidesHandle(const Root& root, const Inst* handle_type) {
  const Inst* type = InnermostElement(root.type);
  if (!root.is_handle || AreAlikeImages(type, handle_type)) return root.is_handle;
  return type->op() == spv::OpTypeSampledImage &&
         (AreAlikeImages(ElementType(type), handle_type) || handle_type->op() == spv::OpTypeSampler);
}

Fact PointsTo::FactOfVariable(Inst* variable) {
  const Root& root = roots[roots.Of(variable)];
  return {root.alone, has_paths && !root.is_handle ? paths.Start(root.type) : kLostPath};
}

Fact PointsTo::FactOf(const Instance& instance, Inst* value) {
  if (const uint32_t number = numbers.Get(value)) return instance.facts[number];
  if (indirect_variables.Get(value)) return FactOfVariable(value);
  Fact fact;
  fact.may_be_integer = value->op() == spv::OpConstantNull && IsReference(value->type());
  return fact;
}

void PointsTo::TraceForeignPointers(PassContext& context) {
  constexpr size_t kMostTraces = 64;
  if (context.module().semantics.host_binds_variables) return;
  for (const Instance& instance : instances) {
    for (const Fact& fact : instance.facts) {
      if (fact.foreign && foreign_arguments.size() < kMostTraces && !foreign_arguments.contains(fact.foreign))
        foreign_arguments[fact.foreign] = ArgumentsBehind(context, fact.foreign);
    }
  }
  if (!foreign_arguments.empty()) context.InvalidateAnalyses();
}

bool PointsTo::IsIndirect(const Inst* value) const {
  if (!IsReference(value->type()) || value->op() == spv::OpFunction) return false;
  return numbers.Get(value) != 0 || indirect_variables.Get(value) || IsConstant(value);
}

}  // namespace spvlegal
