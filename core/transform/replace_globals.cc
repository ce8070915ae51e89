// ReplaceGlobals, of retype.h.
#include <utility>
#include <vector>

#include "core/analysis/graph.h"
#include "core/analysis/layout.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"

namespace spvlegal {
namespace {

class Replacer {
 public:
  Replacer(PassContext& context, std::span<const Replacement> replacements)
      : module_(context.module()), layout_(context.layout()) {
    for (const auto& [old, by] : replacements) redirects_[old] = by;
    FindAffected(replacements);
  }

  void Run() {
    // In order, so that a long chain of constants needs no recursion.
    const std::vector<Inst*> globals(module_.interned().begin(), module_.interned().end());
    for (Inst* global : globals) New(global);
    while (!open_pointers_.empty()) {
      Inst* old = open_pointers_.back();
      open_pointers_.pop_back();
      Inst* pointer = made_.Get(old);
      module_.Rewrite(pointer, spv::OpTypePointer, {Lit(StorageOf(old)), New(Pointee(old))});
      module_.Adopt(pointer);
    }

    for (Inst* variable : module_.variables) Update(variable);
    for (Inst*& global : module_.pinned) Update(global = New(global));
    for (EntryPoint& entry : module_.entry_points) {
      for (ExecutionMode& mode : entry.modes) UpdateOperands(mode.operands);
    }
    for (Function* function : module_.functions) {
      Update(function);
      for (Inst* parameter : function->parameters()) Update(parameter);
    }
    module_.ForEachInst([this](Inst* inst) { Update(inst); });
    if (module_.Mentions(spv::OpCopyLogical)) module_.ForEachInst([this](Inst* inst) { MendLogicalCopy(inst); });
  }

 private:
  void FindAffected(std::span<const Replacement> replacements) {
    std::vector<Edge> uses;
    for (const Inst* global : module_.interned()) {
      if (global->type()) uses.emplace_back(global->type()->index(), global->index());
      for (const Operand& operand : global->operands()) {
        if (operand.is_id()) uses.emplace_back(operand.id()->index(), global->index());
      }
    }
    const uint32_t root = module_.inst_count();
    for (const Replacement& each : replacements) uses.emplace_back(root, each.old->index());
    is_affected_.resize(root + 1);
    for (const uint32_t node : Graph(root + 1, uses).ReversePostOrder(root)) is_affected_[node] = node != root;
  }

  Inst* New(Inst* node) {
    if (Inst* by = redirects_.Get(node)) node = by;
    if (node->index() >= is_affected_.size() || !is_affected_[node->index()]) return node;
    if (Inst* known = made_.Get(node)) return known;
    Inst* made = nullptr;
    // It may lead back to itself, so it gets its pointee last.
    if (IsDeviceAddress(node) || (IsPointer(node) && node->index() < Pointee(node)->index())) {
      made = module_.NewInst(spv::OpTypePointer, nullptr, node->operands());
      made->set_attributes(node->attributes());
      open_pointers_.push_back(node);
    } else {
      Inst* type = node->type() ? New(node->type()) : nullptr;
      made = Remade(module_, node, type, node->attributes(), [this](Inst* operand) { return New(operand); });
      if (IsStruct(node)) layout_.Inherit(node, made);
    }
    return made_[node] = made;
  }

  void Update(Inst* inst) {
    if (inst->type()) inst->set_type(New(inst->type()));
    UpdateOperands(inst->operands());
  }

  void UpdateOperands(std::span<Operand> operands) {
    for (Operand& operand : operands) {
      if (operand.is_id()) operand = New(operand.id());
    }
  }

  // Its two types may have become one.
  void MendLogicalCopy(Inst* inst) {
    if (inst->op() == spv::OpCopyLogical && inst->type() == SourceOf(inst)->type()) {
      module_.Rewrite(inst, spv::OpCopyObject, inst->operands());
    }
  }

  Module& module_;
  Layout& layout_;
  InstMap<Inst*> redirects_;
  std::vector<bool> is_affected_;
  InstMap<Inst*> made_;
  std::vector<Inst*> open_pointers_;
};

}  // namespace

void ReplaceGlobals(PassContext& context, std::span<const Replacement> replacements) {
  if (!replacements.empty()) Replacer(context, replacements).Run();
}

}  // namespace spvlegal
