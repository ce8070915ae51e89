#include "passes/pointers/pointers.h"

#include "core/analysis/direct_pointers.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/marks.h"
#include "core/transform/initializers.h"
#include "passes/pointers/analysis/overlap.h"
#include "passes/pointers/analysis/points_to.h"
#include "passes/pointers/forms/device_runs.h"
#include "passes/pointers/forms/forms.h"
#include "passes/pointers/forms/globals_buffer.h"
#include "passes/pointers/host_memory.h"
#include "passes/pointers/resolve/rewrite.h"
#include "passes/pointers/resolve/single_accesses.h"
#include "passes/pointers/resolve/specialize.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

bool MayBeDirect(const Module& module, TypeRules& rules, const Inst* variable) {
  if (IsHandleVariable(variable)) return rules.CanKeepType(variable);
  if (module.semantics.host_binds_variables && IsVendorDescriptor(variable)) return true;
  if (IsNestedBufferArray(variable) || IsStatic(variable)) return false;
  const spv::StorageClass storage = StorageOf(variable);
  if (storage == spv::StorageClassUniformConstant || storage == spv::StorageClassCrossWorkgroup) return false;
  // An index may run past its own array, as long as it stays in the variable.
  if (module.semantics.has_c_memory && IsAggregate(Pointee(variable->type()))) return false;
  return rules.CanKeepType(variable);
}

// Only its accesses give a buffer another form. Without any, a counter buffer that needs one goes with the hint that
// names it.
void DropIdleCounters(Module& module, TypeRules& rules, PointsTo& points_to, const Accesses& accesses) {
  InstMap<bool> is_accessed;
  for (RootId id = 1; id < accesses.size(); ++id) is_accessed[points_to.roots[id].variable] = !accesses[id].empty();
  for (Inst* variable : module.variables) {
    const Decoration* hint = variable->FindDecoration(spv::DecorationCounterBuffer);
    const Inst* counter = hint ? hint->operands[0].id() : nullptr;
    if (Is(counter, spv::OpVariable) && !is_accessed.Get(counter) && !MayBeDirect(module, rules, counter)) {
      module.Undecorate(variable, spv::DecorationCounterBuffer);
    }
  }
}

}  // namespace

bool LegalizePointers(PassContext& context) {
  Module& module = context.module();
  for (const Inst* variable : module.variables) {
    if (!HasOpenRowsOfBuffers(variable)) continue;
    context.Error(Code::kUnsupported, variable,
                  "`" + DisplayName(variable) + "` is an array of arrays of buffers, whose rows have no fixed length");
  }
  TypeRules rules(context);
  for (const Inst* variable : module.variables) {
    // Such blocks overlay each other, so none can be given another layout.
    if (StorageOf(variable) == spv::StorageClassWorkgroup && IsBlock(Pointee(variable->type())) &&
        module.Declares(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR) && rules.NeedsScalarLayout(variable)) {
      context.Error(Code::kUnsupported, variable,
                    "`" + DisplayName(variable) + "` is a block of workgroup memory in the scalar layout");
    }
  }
  const DirectPointers direct(module, [&](const Inst* variable) { return MayBeDirect(module, rules, variable); });
  if (direct.AllDirect()) return false;
  CheckUniformConstants(context, direct);

  for (Inst* variable : module.variables) {
    if (direct.IsDirect(variable)) continue;
    variable->set_type(module.PointerType(StorageOf(variable), Pointee(variable->type())));
  }
  // An indirect local may move or change its type.
  for (const Function* function : module.functions) {
    InitializeLocalsByStores(module, *function, [&](const Inst* local) { return !direct.IsDirect(local); });
  }
  MakeSingleAccesses(module, direct);
  PointsTo points_to(context);
  AnalyzePointers(context, direct, points_to);
  points_to.TraceForeignPointers(context);
  const std::vector<Instance*> instances = Specialize(module, points_to);
  CheckOverlap(context, points_to);
  Accesses accesses = RewritePointers(context, points_to, instances);
  DropIdleCounters(module, rules, points_to, accesses);
  if (!context.failed()) GatherGlobals(context, points_to.roots, accesses);
  if (!context.failed()) EmitAccesses(context, rules, points_to, accesses);
  if (!context.failed() && points_to.roots.device() != 0) MergeDeviceRuns(module);
  return true;
}

}  // namespace spvlegal
