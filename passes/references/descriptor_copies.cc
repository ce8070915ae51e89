#include "passes/references/descriptor_copies.h"

#include <algorithm>
#include <vector>

#include "core/analysis/direct_pointers.h"
#include "core/analysis/uses.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsArrayOfHandles(const Inst* type) { return IsArray(type) && IsHandle(ElementType(type)); }

// The one store to a variable that is otherwise only read, here and in callees. Null if there is none such.
Inst* OnlyStore(const Uses& uses, const DirectPointers& direct, const Inst* variable) {
  if (!direct.IsDirect(variable) || direct.IsWrittenByCallee(variable)) return nullptr;
  const auto is_load = [](const Inst* user) { return user->op() == spv::OpLoad; };
  Inst* store = nullptr;
  for (Inst* user : uses[variable]) {
    if (user->op() == spv::OpStore && !store) {
      store = user;
    } else if (IsAccessChain(user->op()) ? !std::ranges::all_of(uses[user], is_load)
                                         : !is_load(user) && user->op() != spv::OpFunctionCall) {
      return nullptr;
    }
  }
  return store;
}

}  // namespace

bool ForwardDescriptorCopies(PassContext& context) {
  const Module& module = context.module();
  if (std::ranges::none_of(module.interned(), IsArrayOfHandles)) return false;
  const DirectPointers direct(module, [](const Inst*) { return true; });
  const Uses& uses = context.uses();
  std::vector<Inst*> stores;
  module.ForEachInst([&](const Inst* inst) {
    if (inst->op() != spv::OpVariable || !IsArrayOfHandles(Pointee(inst->type()))) return;
    Inst* store = OnlyStore(uses, direct, inst);
    if (!store || StoreOp(store).value()->op() != spv::OpLoad) return;
    const Inst* source = AccessedPointer(StoreOp(store).value());
    const bool is_descriptor = source->op() == spv::OpVariable && StorageOf(source) == spv::StorageClassUniformConstant;
    const bool is_unchanging =
        source->op() == spv::OpFunctionParameter && direct.IsDirect(source) && !direct.IsWrittenByCallee(source);
    if (is_descriptor || is_unchanging) stores.push_back(store);
  });
  for (Inst* store : stores) {
    Inst* load = StoreOp(store).value();
    AccessedPointer(store)->ReplaceWith(AccessedPointer(load));
    store->Erase();
    if (uses[load].size() == 1) load->Erase();
  }
  return !stores.empty();
}

}  // namespace spvlegal
