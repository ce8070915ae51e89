// The checkers of what holds as the code becomes Vulkan's.
#include <algorithm>
#include <bit>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/grammar/grammar.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "passes/control_flow/merge_check.h"
#include "passes/properties/find.h"
#include "passes/properties/properties.h"
#include "passes/target/vulkan_features.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

bool IsBeyondVulkan(const Inst* scope, const Inst* semantics) {
  return ConstantBits(scope) == uint64_t{spv::ScopeCrossDevice} ||
         (ConstantBits(semantics).value_or(0) & spv::MemorySemanticsSequentiallyConsistentMask) != 0;
}

bool HasPlace(const Inst* variable) {
  const auto places = [](const Decoration& each) {
    return each.kind == spv::DecorationLocation || each.kind == spv::DecorationBuiltIn;
  };
  const Inst* type = InnermostElement(VariableOp(variable).pointee());
  return std::ranges::any_of(variable->decorations(), places) || std::ranges::any_of(type->decorations(), places) ||
         (IsStruct(type) && type->size() == 0);
}

}  // namespace

std::optional<Fault> CheckVulkanScopes(PassContext& context) {
  return FindCode(context.module(), "has a scope or an order that Vulkan lacks", [](const Inst* inst) {
    if (inst->op() == spv::OpControlBarrier)
      return IsBeyondVulkan(ControlBarrierOp(inst).memory_scope(), ControlBarrierOp(inst).semantics());
    if (inst->op() == spv::OpMemoryBarrier)
      return IsBeyondVulkan(MemoryBarrierOp(inst).scope(), MemoryBarrierOp(inst).semantics());
    return IsAtomic(inst->op()) && IsBeyondVulkan(AtomicOp(inst).scope(), AtomicOp(inst).semantics());
  });
}

std::optional<Fault> CheckVulkanImages(PassContext& context) {
  if (!context.module().from_kernel) return std::nullopt;
  return FindCode(context.module(), "uses an image of OpenCL", [](const Inst* inst) {
    if (grammar::ClassOf(inst->op()) != grammar::OpClass::kImage) return false;
    const Inst* type = ImageOp(inst).image()->type();
    return Is(type, spv::OpTypeImage) && IsVoid(ImageType(type).sampled_type);
  });
}

std::optional<Fault> CheckVulkanMath(PassContext& context) {
  return FindCode(context.module(), "is math that Vulkan lacks", [](const Inst* inst) {
    return inst->op() == spv::OpSRem || inst->op() == spv::OpSMod ||
           (inst->op() == spv::OpExtInst && ExtInstOp(inst).set_name() == "OpenCL.std" &&
            ExtInstOp(inst).number() <= OpenCLLIB::Fast_normalize);
  });
}

std::optional<Fault> CheckNativeWidths(PassContext& context) {
  const bool has_long_vectors = context.module().Declares(spv::CapabilityLongVectorEXT);
  TypeContains is_foreign([&](const Inst* type) {
    if (IsVector(type)) return Lanes(type) > 4 && !has_long_vectors;
    return IsInt(type) && (!std::has_single_bit(BitWidth(type)) || BitWidth(type) < 8 || BitWidth(type) > 64);
  });
  return FindCode(context.module(), "has a width that Vulkan lacks",
                  [&](const Inst* inst) { return is_foreign(inst->type()); });
}

std::optional<Fault> CheckStructured(PassContext& context) {
  MergeChecker checker;
  return FindCode(context.module(), "is not structured", [&](const Inst* inst) {
    const auto* function = inst->op() == spv::OpFunction ? static_cast<const Function*>(inst) : nullptr;
    return inst->op() == kOpAbort || (function && function->entry() && !checker.IsStructured(*function));
  });
}

std::optional<Fault> CheckInterfaces(PassContext& context) {
  for (const EntryPoint& entry : context.module().entry_points) {
    InstMap<bool> is_listed;
    for (Inst* variable : entry.interface) {
      if (IsStageVariable(variable->Current()) && !HasPlace(variable->Current()))
        return FaultAt(variable, "has no location");
      is_listed[variable->Current()] = true;
    }
    const Inst* user = nullptr;
    for (const Function* function : context.call_graph().CallTree(entry.function)) {
      function->ForEachInst([&](const Inst* inst) {
        for (const Operand& operand : inst->operands()) {
          if (operand.is_id() && IsStageVariable(operand.id()) && !is_listed.Get(operand.id())) user = inst;
        }
      });
    }
    if (user) return FaultAt(user, "uses a variable that its entry point does not list");
  }
  return std::nullopt;
}

std::optional<Fault> CheckDeclared(PassContext& context) {
  const Module& module = context.module();
  if (module.version > context.options().target.NewestSpirv()) return Fault{nullptr, "the version is too new"};
  if (module.addressing != spv::AddressingModelLogical &&
      module.addressing != spv::AddressingModelPhysicalStorageBuffer64) {
    return Fault{nullptr, "addressing is physical"};
  }
  if (!std::ranges::all_of(module.capabilities, VulkanHasCapability))
    return Fault{nullptr, "Vulkan lacks a capability of the module"};
  return std::nullopt;
}

}  // namespace spvlegal
