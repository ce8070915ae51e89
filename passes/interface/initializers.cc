#include "passes/interface/initializers.h"

#include <algorithm>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/entry_wrapper.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"

namespace spvlegal {
namespace {

bool CanStay(const PassContext& context, const Inst* variable) {
  const spv::StorageClass storage = StorageOf(variable);
  if (storage != spv::StorageClassWorkgroup) {
    return storage == spv::StorageClassPrivate || storage == spv::StorageClassOutput;
  }
  return VariableOp(variable).initializer()->op() == spv::OpConstantNull && context.options().target.vulkan_minor >= 3;
}

// Memory that a workgroup of the stage starts with.
bool IsSharedIn(spv::ExecutionModel model, spv::StorageClass storage) {
  return storage == spv::StorageClassWorkgroup ||
         (storage == spv::StorageClassTaskPayloadWorkgroupEXT && model == spv::ExecutionModelTaskEXT);
}

// Memory that an invocation of the stage fills, and hands to the shaders that it calls.
bool IsOutgoingIn(spv::ExecutionModel model, spv::StorageClass storage) {
  return storage == spv::StorageClassRayPayloadKHR || storage == spv::StorageClassCallableDataKHR ||
         (storage == spv::StorageClassHitAttributeKHR && model == spv::ExecutionModelIntersectionKHR);
}

void FillWorkgroupMemory(Builder& b, EntryPoint& entry, const std::vector<Inst*>& variables) {
  Module& module = b.module();
  Inst* index = module.NewVariable(spv::StorageClassInput, module.U32Type());
  module.Decorate(index, spv::DecorationBuiltIn, {Lit(spv::BuiltInLocalInvocationIndex)});
  entry.interface.push_back(index);
  b.If(b.Compare(spv::OpIEqual, b.Load(index), module.U32(0)), [&] {
    for (Inst* variable : variables) b.Store(variable, VariableOp(variable).initializer());
  });
  Inst* scope = module.U32(spv::ScopeWorkgroup);
  const uint32_t semantics = spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask;
  // The barrier has to order plain accesses, so the module now counts on what the older model promises.
  module.memory_model = spv::MemoryModelGLSL450;
  b.Emit(spv::OpControlBarrier, nullptr, {scope, scope, module.U32(semantics)});
}

}  // namespace

bool LowerInitializers(PassContext& context) {
  Module& module = context.module();
  const auto must_go = [&](const Inst* variable) {
    return VariableOp(variable).initializer() && !CanStay(context, variable);
  };
  if (std::ranges::none_of(module.variables, must_go)) return false;
  Builder b(module);
  InstMap<uint32_t> entry_counts;
  for (const EntryPoint& entry : module.entry_points) ++entry_counts[entry.function];
  for (EntryPoint& entry : module.entry_points) {
    if (entry_counts.Get(entry.function) > 1 && entry.function->parameters().empty()) WrapEntryPoint(module, entry);
  }
  AtEachEntryStart(b, [&](EntryPoint& entry) {
    std::vector<Inst*> shared;
    for (Inst* variable : entry.interface) {
      if (!must_go(variable)) continue;
      if (IsSharedIn(entry.model, StorageOf(variable))) shared.push_back(variable);
      if (IsOutgoingIn(entry.model, StorageOf(variable))) b.Store(variable, VariableOp(variable).initializer());
    }
    if (!shared.empty()) FillWorkgroupMemory(b, entry, shared);
  });
  for (Inst* variable : module.variables) {
    if (must_go(variable)) DropInitializer(variable);
  }
  return true;
}

}  // namespace spvlegal
