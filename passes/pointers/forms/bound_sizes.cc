#include "passes/pointers/forms/bound_sizes.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/pointers/forms/storage.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

// That of a block which is only a runtime array, or else 0.
uint32_t StrideOfWholeBlock(const Inst* type) {
  const bool is_array = IsBlock(type) && type->size() == 1 && IsRuntimeArray(PartType(type, 0)) &&
                        type->DecorationValue(spv::DecorationOffset, 0) == 0U;
  return is_array ? PartType(type, 0)->DecorationValue(spv::DecorationArrayStride).value_or(0) : 0;
}

void MakeAtomic(Module& module, Inst* load, spv::StorageClass storage) {
  if (load->op() != spv::OpLoad || !IsInt(load->type())) return;
  module.Rewrite(
      load, spv::OpAtomicLoad,
      {AccessedPointer(load), module.U32(ScopeOfWords(module, storage)), module.U32(spv::MemorySemanticsMaskNone)});
}

}  // namespace

spv::Scope ScopeOfWords(const Module& module, spv::StorageClass storage) {
  if (storage == spv::StorageClassWorkgroup) return spv::ScopeWorkgroup;
  return module.memory_model == spv::MemoryModelVulkan ? spv::ScopeQueueFamily : spv::ScopeDevice;
}

void EmitBoundSize(Builder& builder, std::span<const Access> queries, PartialWords& words) {
  if (queries.empty()) return;
  Module& module = builder.module();
  Inst* view = words.variable;
  uint32_t stride = StrideOfWholeBlock(Pointee(view->type()));
  // A buffer may be shorter than one large element.
  if (stride == 0 || stride > 4) {
    stride = 4;
    Inst* block = BlockAround(module, module.ArrayType(module.U32Type(), nullptr, stride), Pointee(view->type()));
    view = module.NewVariable(StorageOf(view), block);
    view->set_attributes(words.variable->attributes());
  }
  for (const Access& query : queries) {
    Inst* length = builder.Before(query.inst).Emit(spv::OpArrayLength, module.U32Type(), {view, Lit(0)});
    query.inst->ReplaceWith(builder.Binary(spv::OpIMul, length, stride));
    if (view != words.variable) words.queries.push_back(length);
  }
}

void SettlePartialWords(PassContext& context, std::span<const PartialWords> all) {
  if (all.empty()) return;
  Module& module = context.module();
  const CallGraph calls(module);
  InstMap<const EntryPoint*> latest_entry;
  for (EntryPoint& entry : module.entry_points) {
    for (const Function* function : calls.CallTree(entry.function)) latest_entry[function] = &entry;
    const auto is_here = [&](const Inst* inst) {
      return inst->parent() && latest_entry.Get(inst->function()) == &entry;
    };
    const auto is_stored = [&](const PartialWords& words) { return std::ranges::any_of(words.stores, is_here); };
    const auto is_aliased = [](const PartialWords& words) { return words.variable->Has(spv::DecorationAliased); };
    const bool stores_aliased =
        std::ranges::any_of(all, [&](const PartialWords& words) { return is_aliased(words) && is_stored(words); });
    for (const PartialWords& words : all) {
      const bool is_buffer = IsStorageBuffer(words.variable);
      if (is_buffer && (is_stored(words) || std::ranges::any_of(words.loads, is_here) ||
                        std::ranges::any_of(words.queries, is_here))) {
        entry.size_rules.push_back(SizeRuleFor(SizeRule::Kind::kWholeWords, words.variable));
      }
      if (!is_stored(words) && !(is_buffer && stores_aliased && is_aliased(words))) continue;
      for (Inst* load : words.loads) {
        if (is_here(load)) MakeAtomic(module, load, StorageOf(words.variable));
      }
    }
  }
}

}  // namespace spvlegal
