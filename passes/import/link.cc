#include "passes/import/link.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// In the order in which a definition gives way to another.
enum class Strength : uint8_t { kImport, kShared, kExport };

struct Symbol {
  std::string name;
  Inst* inst;
  Strength strength;
};

std::vector<Symbol> FindSymbols(const Module& module) {
  std::vector<Symbol> symbols;
  const auto add = [&](Inst* inst, bool is_defined) {
    std::optional<Linkage> linkage = LinkageOf(inst);
    if (!linkage || inst->Has(spv::DecorationBuiltIn)) return;
    Strength strength = linkage->type == spv::LinkageTypeExport ? Strength::kExport : Strength::kShared;
    if (!is_defined || linkage->type == spv::LinkageTypeImport) strength = Strength::kImport;
    symbols.push_back({std::move(linkage->symbol), inst, strength});
  };
  for (Inst* variable : module.variables) add(variable, true);
  for (Function* function : module.functions) add(function, function->entry() != nullptr);
  return symbols;
}

class TypeMatcher {
 public:
  // Whether Builder::Reshape can turn a value of one type into the other.
  bool Match(const Inst* a, const Inst* b) {
    if (a == b || matched_.contains({a->index(), b->index()})) return true;
    if (a->op() != b->op() || a->size() != b->size()) return false;
    if (IsPointer(a)) return IsLogicalPointer(a) == IsLogicalPointer(b);
    if (IsInt(a)) return BitWidth(a) == BitWidth(b);
    if (!IsType(a)) return ConstantBits(a) && ConstantBits(a) == ConstantBits(b);
    const auto same = [&](Operand x, Operand y) {
      return x.key() == y.key() || (IsComposite(a) && x.is_id() && y.is_id() && Match(x.id(), y.id()));
    };
    return std::ranges::equal(a->operands(), b->operands(), same) && matched_.emplace(a->index(), b->index()).second;
  }

  // What is wrong, or "".
  std::string Compare(Inst* use, Inst* definition) {
    if (use->op() != definition->op()) return "one is a function and the other a variable";
    if (use->op() == spv::OpVariable) return CompareVariables(use, definition);
    const std::span<Inst* const> wanted = AsFunction(use)->parameters();
    const std::span<Inst* const> given = AsFunction(definition)->parameters();
    if (wanted.size() != given.size()) {
      return "it is declared with " + std::to_string(wanted.size()) + " and defined with " +
             std::to_string(given.size()) + " parameters";
    }
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (!Match(wanted[i]->type(), given[i]->type()))
        return "parameter " + std::to_string(i + 1) + " has another type";
    }
    return Match(use->type(), definition->type()) ? "" : "the result has another type";
  }

 private:
  std::string CompareVariables(const Inst* use, const Inst* definition) {
    if (StorageOf(use) != StorageOf(definition)) return "the storage classes differ";
    const Inst* wanted = Pointee(use->type());
    const Inst* given = Pointee(definition->type());
    // C lets a declaration leave out the length.
    const bool matches =
        IsArray(wanted) && IsArray(given) ? Match(wanted->arg(0), given->arg(0)) : Match(wanted, given);
    return matches ? "" : "the types differ";
  }

  std::set<std::pair<uint32_t, uint32_t>> matched_;
};

// Resources, stage variables and Workgroup memory need no export, but imports of one name are still one variable.
void JoinImports(PassContext& context, std::span<const Symbol* const> imports, TypeMatcher& matcher,
                 std::vector<std::pair<Inst*, Inst*>>& resolved) {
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
    if (!first || (is_owned.Get(symbol->inst) && !is_owned.Get(first))) first = symbol->inst;
  }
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
    if (!matcher.Match(Pointee(first->type()), Pointee(variable->type()))) {
      // The host can bind one resource to both, but nothing can join Workgroup memory.
      if (StorageOf(variable) == spv::StorageClassWorkgroup) {
        context.Error(Code::kLinkConflict, variable, "`" + symbol->name + "` is imported with two types");
      }
      continue;
    }
    for (const spv::Decoration promise : {spv::DecorationNonWritable, spv::DecorationNonReadable}) {
      if (!variable->Has(promise)) context.module().Undecorate(first, promise);
    }
    resolved.emplace_back(variable, first);
  }
}

bool NeedsNoExport(const Module& module, const Inst* inst) {
  if (inst->op() != spv::OpVariable || inst->size() > 1) return false;
  const spv::StorageClass storage = StorageOf(inst);
  if (module.from_kernel) return storage == spv::StorageClassWorkgroup;
  // Push constants are merged by their layout.
  return storage != spv::StorageClassPrivate && storage != spv::StorageClassCrossWorkgroup &&
         storage != spv::StorageClassGeneric && storage != spv::StorageClassPushConstant;
}

// What only a declaration says about the variable's place in the interface, or about who else sees it.
void CarryDecorations(Module& module, const Inst* from, Inst* to) {
  for (const spv::Decoration kind :
       {spv::DecorationBinding, spv::DecorationDescriptorSet, spv::DecorationInputAttachmentIndex,
        spv::DecorationLocation, spv::DecorationComponent, spv::DecorationIndex, spv::DecorationFlat,
        spv::DecorationNoPerspective, spv::DecorationCentroid, spv::DecorationSample, spv::DecorationInvariant,
        spv::DecorationCoherent, spv::DecorationVolatile}) {
    const Decoration* given = from->FindDecoration(kind);
    if (given && !to->Has(kind)) module.Decorate(to, kind, given->operands);
  }
}

bool HaveSameLayout(Layout& layout, const Shape& a, const Shape& b) {
  if (a == b) return true;
  if (a.type->op() != b.type->op() || PartCount(a.type) != PartCount(b.type)) return false;
  if (!IsAggregate(a.type)) return IsPointer(a.type) && IsLogicalPointer(a.type) == IsLogicalPointer(b.type);
  if (IsArray(a.type) && (!PartCount(a.type) || layout.Stride(a) != layout.Stride(b))) return false;
  for (uint32_t i = 0; i < (IsStruct(a.type) ? a.type->size() : 1); ++i) {
    if (layout.PartOffset(a, i) != layout.PartOffset(b, i)) return false;
    if (!HaveSameLayout(layout, Layout::Part(a, i), Layout::Part(b, i))) return false;
  }
  return true;
}

// Each input that reads the push constants declares the block anew, as from a shared header.
void MergePushConstants(PassContext& context) {
  const auto agree = [](const Inst* a, const Inst* b) { return a->name() == b->name(); };
  std::vector<Inst*> blocks;
  for (Inst* variable : context.module().variables) {
    if (StorageOf(variable) != spv::StorageClassPushConstant || variable->Current() != variable) continue;
    Inst* type = Pointee(variable->type());
    const auto same = std::ranges::find_if(blocks, [&](const Inst* block) {
      Inst* block_type = Pointee(block->type());
      const bool has_same_name = agree(block, variable) || block->name().empty() || variable->name().empty() ||
                                 (agree(block_type, type) && !type->name().empty());
      return has_same_name && !block->Has(spv::DecorationBankNV) && !variable->Has(spv::DecorationBankNV) &&
             HaveSameLayout(context.layout(), {block_type}, {type});
    });
    same != blocks.end() ? variable->ReplaceWith(*same) : blocks.push_back(variable);
  }
}

// The pointer stage takes an access at another type for a reinterpretation of bytes. An importer means the same members
// as the exporter, wherever they lie, so its accesses get the definition's types.
class AccessFitter {
 public:
  AccessFitter(PassContext& context, TypeMatcher& matcher)
      : context_(context), matcher_(matcher), b_(context.module()) {}

  // Before `variable` is replaced.
  void Note(Inst* variable, const Inst* definition) {
    std::vector<std::pair<Inst*, Inst*>> work = {{variable, Pointee(definition->type())}};
    while (!work.empty()) {
      const auto [pointer, actual] = work.back();
      work.pop_back();
      Inst* declared = Pointee(pointer->type());
      if (declared == actual || !IsAggregate(actual) || views_.Get(pointer).actual) continue;
      views_[pointer] = {declared, actual};
      for (Inst* chain : context_.uses()[pointer]) {
        if (!IsAccessChain(chain->op()) || chain->arg(0) != pointer) continue;
        if (PartAt(declared, chain) == Pointee(chain->type())) work.emplace_back(chain, PartAt(actual, chain));
      }
      pointer->set_type(b_.module().PointerType(StorageOf(pointer->type()), actual));
    }
  }

  // Before any noted variable is replaced.
  void Fit(Inst* inst) {
    if (inst->op() == spv::OpCopyMemory && (views_.Get(inst->arg(0)).actual || views_.Get(inst->arg(1)).actual)) {
      Inst* target = Pointee(inst->arg(0)->type());
      Inst* source = Pointee(inst->arg(1)->type());
      if (!matcher_.Match(target, source)) return;
      b_.module().Rewrite(inst, spv::OpStore, {inst->arg(0), b_.Reshape(target, b_.Before(inst).Load(inst->arg(1)))});
      return;
    }
    if (inst->op() != spv::OpLoad && inst->op() != spv::OpStore) return;
    const View view = views_.Get(inst->arg(0));
    // Arrays may differ in length.
    if (!view.actual || !matcher_.Match(view.declared, view.actual)) return;
    if (inst->op() == spv::OpStore) {
      if (!matcher_.Match(inst->arg(1)->type(), view.actual)) return;
      inst->set_operand(1, b_.Before(inst).Reshape(view.actual, inst->arg(1)));
    } else if (matcher_.Match(inst->type(), view.actual)) {
      b_.Replace(inst, b_.Reshape(inst->type(), b_.Before(inst).Emit(spv::OpLoad, view.actual, inst->operands())));
    }
  }

 private:
  // What a pointer leads to, for the importer and for the exporter.
  struct View {
    Inst* declared = nullptr;
    Inst* actual = nullptr;
  };

  // Null if the chain does not follow the type.
  static Inst* PartAt(Inst* type, const Inst* chain) {
    for (uint32_t i = 1; i < chain->size(); ++i) {
      const uint64_t index = ConstantBits(chain->arg(i)).value_or(0);
      if (!IsComposite(type) || (IsStruct(type) && index >= type->size())) return nullptr;
      type = PartType(type, index);
    }
    return type;
  }

  PassContext& context_;
  TypeMatcher& matcher_;
  Builder b_;
  InstMap<View> views_;
};

void FitCall(Builder& b, Inst* call) {
  const Function* callee = Callee(call);
  for (uint32_t i = 1; i < call->size(); ++i) {
    call->set_operand(i, b.Before(call).Reshape(callee->parameters()[i - 1]->type(), call->arg(i)));
  }
  if (call->type() == callee->type()) return;
  b.Replace(call, b.Reshape(call->type(), b.Before(call).Emit(spv::OpFunctionCall, callee->type(), call->operands())));
}

}  // namespace

bool Link(PassContext& context) {
  Module& module = context.module();
  const std::vector<Symbol> symbols = FindSymbols(module);
  std::unordered_map<std::string_view, const Symbol*> definitions;
  for (const Symbol& symbol : symbols) {
    if (symbol.strength == Strength::kImport) continue;
    const Symbol*& definition = definitions[symbol.name];
    if (!definition || definition->strength < symbol.strength) {
      definition = &symbol;
    } else if (symbol.strength == Strength::kExport) {
      context.Error(Code::kLinkConflict, symbol.inst, "`" + symbol.name + "` is exported twice");
    }
  }

  TypeMatcher matcher;
  std::vector<std::pair<Inst*, Inst*>> resolved;
  std::vector<const Symbol*> unexported;
  for (const Symbol& symbol : symbols) {
    const auto found = definitions.find(symbol.name);
    if (found == definitions.end() && NeedsNoExport(module, symbol.inst)) unexported.push_back(&symbol);
    if (found == definitions.end() || found->second == &symbol || symbol.strength == Strength::kExport) continue;
    if (const std::string fault = matcher.Compare(symbol.inst, found->second->inst); !fault.empty()) {
      context.Error(Code::kLinkConflict, symbol.inst, "`" + symbol.name + "` does not match its definition: " + fault);
    } else {
      resolved.emplace_back(symbol.inst, found->second->inst);
    }
  }
  JoinImports(context, unexported, matcher, resolved);
  if (resolved.empty()) return false;
  AccessFitter fitter(context, matcher);
  for (const auto& [use, definition] : resolved) {
    if (use->op() != spv::OpVariable) continue;
    CarryDecorations(module, use, definition);
    // A kernel's memory is bytes, as in C.
    if (!module.from_kernel) fitter.Note(use, definition);
  }
  module.ForEachInst([&](Inst* inst) { fitter.Fit(inst); });
  for (const auto& [use, definition] : resolved) use->ReplaceWith(definition);
  MergePushConstants(context);

  const auto is_replaced = [](Inst* inst) { return inst->Current() != inst; };
  std::erase_if(module.functions, is_replaced);
  std::erase_if(module.variables, is_replaced);
  for (EntryPoint& entry : module.entry_points) {
    entry.function = AsFunction(entry.function->Current());
    for (Inst*& variable : entry.interface) variable = variable->Current();
  }
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpFunctionCall) FitCall(b, inst);
  });
  return true;
}

}  // namespace spvlegal
