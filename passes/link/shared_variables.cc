#include "passes/link/shared_variables.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <string_view>

#include "core/analysis/call_graph.h"
#include "core/analysis/layout_comparer.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Whether both are arrays of Workgroup memory, and the first has room for more elements.
bool IsLonger(const Inst* variable, const Inst* other) {
  const Inst* a = Pointee(variable->type());
  const Inst* b = Pointee(other->type());
  if (StorageOf(variable) != spv::StorageClassWorkgroup || !Is(a, spv::OpTypeArray) || !IsArray(b)) return false;
  return IsRuntimeArray(b) || (PartCount(b) && PartCount(a) > PartCount(b));
}

}  // namespace

bool NeedsNoExport(const Module& module, const Inst* inst) {
  if (inst->op() != spv::OpVariable || VariableOp(inst).initializer()) return false;
  const spv::StorageClass storage = StorageOf(inst);
  if (!module.semantics.host_binds_variables) return storage == spv::StorageClassWorkgroup;
  // Push constants are merged by their layout.
  return storage != spv::StorageClassPrivate && storage != spv::StorageClassCrossWorkgroup &&
         storage != spv::StorageClassGeneric && storage != spv::StorageClassPushConstant;
}

std::vector<const Symbol*> JoinImports(PassContext& context, std::span<const Symbol* const> imports,
                                       TypeMatcher& matcher, std::vector<std::pair<Inst*, Inst*>>& resolved) {
  // Two stages may each have a `color` of their own.
  InstMap<bool> is_owned;
  for (const EntryPoint& entry : context.module().entry_points) {
    for (const Inst* variable : entry.interface) {
      const spv::StorageClass storage = StorageOf(variable);
      is_owned[variable] = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
    }
  }
  std::map<std::pair<std::string_view, spv::StorageClass>, Inst*> firsts;
  for (const Symbol* symbol : imports) {
    Inst*& first = firsts[{symbol->name, StorageOf(symbol->inst)}];
    if (!first || (is_owned.Get(symbol->inst) && !is_owned.Get(first)) || IsLonger(symbol->inst, first)) {
      first = symbol->inst;
    }
  }
  std::set<std::string_view> unjoined_names;
  for (const Symbol* symbol : imports) {
    Inst* variable = symbol->inst;
    Inst* first = firsts[{symbol->name, StorageOf(variable)}];
    const auto differs = [&](spv::Decoration kind) {
      return first->Has(kind) && variable->Has(kind) && first->DecorationValue(kind) != variable->DecorationValue(kind);
    };
    // Where both have a binding, that tells whether they are one.
    if (first == variable || is_owned.Get(variable) || differs(spv::DecorationLocation) ||
        differs(spv::DecorationComponent) || differs(spv::DecorationDescriptorSet) ||
        (first->Has(spv::DecorationBinding) && variable->Has(spv::DecorationBinding))) {
      continue;
    }
    const Inst* kept = Pointee(first->type());
    const Inst* own = Pointee(variable->type());
    if (IsLonger(first, variable) ? !matcher.Match(ElementType(kept), ElementType(own)) : !matcher.Match(kept, own)) {
      if (StorageOf(variable) == spv::StorageClassWorkgroup) unjoined_names.insert(symbol->name);
      continue;
    }
    for (const spv::Decoration promise : {spv::DecorationNonWritable, spv::DecorationNonReadable}) {
      if (!variable->Has(promise)) context.module().Undecorate(first, promise);
    }
    // At once, so that the next import is compared with the place that this one gives.
    CarryDecorations(context.module(), variable, first);
    resolved.emplace_back(variable, first);
  }
  std::vector<const Symbol*> unjoined;
  std::ranges::copy_if(imports, std::back_inserter(unjoined), [&](const Symbol* symbol) {
    return StorageOf(symbol->inst) == spv::StorageClassWorkgroup && unjoined_names.contains(symbol->name);
  });
  return unjoined;
}

void CheckUnjoinedImports(PassContext& context, std::span<const Symbol* const> imports) {
  if (imports.empty()) return;
  context.InvalidateAnalyses();
  InstMap<const Symbol*> symbols;
  for (const Symbol* symbol : imports) symbols[symbol->inst->Current()] = symbol;
  for (const EntryPoint& entry : context.module().entry_points) {
    std::map<std::string_view, const Symbol*> used;
    const Symbol* second = nullptr;
    for (const Function* function : context.call_graph().CallTree(entry.function)) {
      function->ForEachInst([&](const Inst* inst) {
        for (const Operand& operand : inst->operands()) {
          const Symbol* symbol = operand.is_id() ? symbols.Get(operand.id()) : nullptr;
          if (symbol && used.try_emplace(symbol->name, symbol).first->second != symbol) second = symbol;
        }
      });
    }
    if (second)
      return context.Error(Code::kLinkConflict, second->inst->Current(),
                           "`" + second->name + "` is imported with two types");
  }
}

void CarryDecorations(Module& module, const Inst* from, Inst* to) {
  for (const spv::Decoration kind :
       {spv::DecorationBinding, spv::DecorationDescriptorSet, spv::DecorationInputAttachmentIndex,
        spv::DecorationLocation, spv::DecorationComponent, spv::DecorationIndex, spv::DecorationFlat,
        spv::DecorationNoPerspective, spv::DecorationCentroid, spv::DecorationSample, spv::DecorationInvariant,
        spv::DecorationPatch, spv::DecorationPerPrimitiveEXT, spv::DecorationPerVertexKHR, spv::DecorationCoherent,
        spv::DecorationVolatile}) {
    const Decoration* given = from->FindDecoration(kind);
    if (given && !to->Has(kind)) module.Decorate(to, kind, given->operands);
  }
}

void MergePushConstants(PassContext& context) {
  const auto agree = [](const Inst* a, const Inst* b) { return a->name() == b->name(); };
  LayoutComparer comparer(context.layout());
  std::vector<Inst*> blocks;
  for (Inst* variable : context.module().variables) {
    if (StorageOf(variable) != spv::StorageClassPushConstant || variable->Current() != variable) continue;
    Inst* type = Pointee(variable->type());
    const auto same = std::ranges::find_if(blocks, [&](const Inst* block) {
      Inst* block_type = Pointee(block->type());
      const bool has_same_name = agree(block, variable) || block->name().empty() || variable->name().empty() ||
                                 (agree(block_type, type) && !type->name().empty());
      return has_same_name && !block->Has(spv::DecorationBankNV) && !variable->Has(spv::DecorationBankNV) &&
             comparer.Differences({block_type}, {type}) == 0;
    });
    same != blocks.end() ? variable->ReplaceWith(*same) : blocks.push_back(variable);
  }
}

}  // namespace spvlegal
