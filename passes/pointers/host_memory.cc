#include "passes/pointers/host_memory.h"

#include <string>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// OpenGL's `uniform float x;`. With a location, an initializer is only a default.
bool IsLooseUniform(PassContext& context, const Inst* variable) {
  if (VariableOp(variable).initializer() && !variable->Has(spv::DecorationLocation)) return false;
  Inst* type = Pointee(variable->type());
  return !TypeContains(IsReference)(type) && context.layout().Size(type) != 0;
}

}  // namespace

bool IsVendorDescriptor(const Inst* variable) {
  if (StorageOf(variable) != spv::StorageClassUniformConstant || VariableOp(variable).initializer()) return false;
  const Inst* type = InnermostElement(Pointee(variable->type()));
  return !IsHandle(type) && !IsScalar(type) && !IsComposite(type) && !IsPointer(type);
}

void CheckUniformConstants(PassContext& context, const DirectPointers& direct) {
  const Module& module = context.module();
  if (!module.semantics.host_binds_variables) return;
  std::vector<const Inst*> suspects;
  for (const Inst* variable : module.variables) {
    if (StorageOf(variable) != spv::StorageClassUniformConstant || direct.IsDirect(variable)) continue;
    if (IsVendorDescriptor(variable) || IsLooseUniform(context, variable)) suspects.push_back(variable);
  }
  if (suspects.empty()) return;
  InstMap<const Inst*> first_users;
  InstMap<bool> is_filled;  // An initializer that holds an address has become a store.
  module.ForEachInst([&](const Inst* inst) {
    if (inst->op() == spv::OpStore && inst->Has(kInitializes)) is_filled[AccessedPointer(inst)] = true;
    for (const Operand& operand : inst->operands()) {
      if (operand.is_id() && !first_users.Get(operand.id())) first_users[operand.id()] = inst;
    }
  });
  for (const Inst* variable : suspects) {
    if (!first_users.Get(variable) || is_filled.Get(variable)) continue;
    const std::string name = "`" + DisplayName(variable) + "`";
    context.Error(Code::kUnsupported, first_users.Get(variable),
                  IsVendorDescriptor(variable) ? "the resource " + name + " can only be loaded from its own variable"
                                               : "the uniform " + name + ", which is in no buffer, has no Vulkan form");
  }
}

}  // namespace spvlegal
