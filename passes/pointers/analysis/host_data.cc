#include "passes/pointers/analysis/host_data.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

bool IsProgramScope(const Inst* variable) {
  return StorageOf(variable) == spv::StorageClassCrossWorkgroup && !variable->Has(spv::DecorationConstant);
}

}  // namespace

bool IsFilledByHost(const Inst* variable) {
  if (variable->Has(spv::DecorationHostAccessINTEL)) return true;
  // HIP marks these in no way, but nobody exports a table of zeros to read it.
  const bool is_table =
      StorageOf(variable) == spv::StorageClassUniformConstant && !variable->Has(spv::DecorationBinding);
  const Inst* initializer = VariableOp(variable).initializer();
  const bool is_blank = !initializer || initializer->op() == spv::OpConstantNull || ConstantBits(initializer) == 0U;
  return (is_table || StorageOf(variable) == spv::StorageClassCrossWorkgroup) && is_blank &&
         !variable->Has(spv::DecorationConstant) && variable->Has(spv::DecorationLinkageAttributes) &&
         !IsHandleVariable(variable);
}

bool MayReadHostData(Inst* pointer, RootSet set, Roots& roots, const DirectPointers& direct) {
  if (!IsLogicalPointer(pointer->type())) return true;
  if (direct.FamilyOf(pointer) != 0) {
    while (IsAccessChain(pointer->op())) pointer = ChainOp(pointer).base();
    return pointer->op() == spv::OpVariable && HasExplicitLayout(pointer);
  }
  return std::ranges::any_of(roots.Members(set), [&](RootId id) {
    const Root& root = roots[id];
    return id == roots.device() || root.is_written || HasExplicitLayout(root.variable) || IsFilledByHost(root.variable);
  });
}

bool NoteWrite(const Inst* store, RootSet set, Roots& roots) {
  if (store->Has(kInitializes)) return false;
  bool is_news = false;
  for (const RootId id : roots.Members(set)) {
    if (IsProgramScope(roots[id].variable)) is_news |= !std::exchange(roots[id].is_written, true);
  }
  return is_news;
}

void CheckStoredAddress(PassContext& context, const Inst* store, RootSet place, const Fact& value, Roots& roots) {
  if (!roots.IsOnlyDevice(place) || value.is_derived) return;
  for (const RootId id : roots.Members(value.roots)) {
    const Inst* variable = roots[id].variable;
    if (StorageOf(variable) != spv::StorageClassCrossWorkgroup &&
        StorageOf(variable) != spv::StorageClassUniformConstant)
      continue;
    context.Error(
        Code::kUnsupported, store,
        "the address of the program-scope variable `" + DisplayName(variable) + "` is stored in device memory");
  }
}

}  // namespace spvlegal
