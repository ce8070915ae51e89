#include "driver/blame/decorations.h"

#include <algorithm>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "driver/blame/duties.h"

namespace spvlegal::blame {
namespace {

struct Attached {
  const Inst* target;
  const Decoration* decoration;
};

// Those of a variable include those of its type. Duties are left out.
std::vector<Attached> DecorationsOf(const Inst* inst) {
  std::vector<Attached> all;
  const auto add = [&](const Inst* target) {
    for (const Decoration& each : target->decorations()) {
      if (!IsDuty(each.kind, target)) all.push_back({target, &each});
    }
    return false;
  };
  add(inst);
  TypeContains add_parts(add);
  if (inst->op() == spv::OpVariable) add_parts(Pointee(inst->type()));
  return all;
}

// What a rejected instruction may stand for. A variable comes before its type, as it is the better place.
std::vector<const Inst*> Suspects(const Module& module, const Inst* rejected) {
  std::vector<const Inst*> suspects;
  if (IsType(rejected) || IsAggregate(rejected->type())) {
    const Inst* type = IsType(rejected) ? rejected : rejected->type();
    TypeContains has_it([&](const Inst* part) { return part == type; });
    for (const Inst* variable : module.variables) {
      if (variable->op() != spv::OpVariable) continue;
      if (variable->type() == type || has_it(Pointee(variable->type()))) suspects.push_back(variable);
    }
  }
  suspects.push_back(rejected);
  for (const Operand& operand : rejected->block() ? rejected->operands() : std::span<Operand>()) {
    if (operand.is_id() && !operand.id()->parent()) suspects.push_back(operand.id());
  }
  return suspects;
}

class Search {
 public:
  Search(const Origins& origins, const Rejection& rejection) : origins_(origins), rejection_(rejection) {}

  Carried Run() const {
    const Inst* rejected = rejection_.inst();
    if (const Decoration* decoration = rejection_.decoration()) {
      return {rejected, origins_.SourceOf(rejected, [&](const Inst* in) {
                return IsSameSort(in, rejected) && Has(in, *decoration);
              })};
    }
    for (const Inst* out : Suspects(rejection_.module(), rejected)) {
      const std::vector<Attached> decorations = DecorationsOf(out);
      if (decorations.empty()) continue;
      const Inst* in = origins_.SourceOf(out, [&](const Inst* each) { return IsSource(each, out, decorations); });
      if (in && IsAbout(in, decorations)) return {out, in};
    }
    return {};
  }

 private:
  bool Has(const Inst* in, const Decoration& out) const {
    return std::ranges::any_of(DecorationsOf(in), [&](const Attached& each) {
      return each.decoration->kind == out.kind && origins_.SameOperands(each.decoration->operands, out.operands);
    });
  }

  // Whether the same decorations suit both.
  bool IsSameSort(const Inst* in, const Inst* out) const {
    if (out->op() != spv::OpVariable) return origins_.SameType(in->type(), out->type());
    // Other variables get new types and storage classes by design.
    if (!IsStageVariable(in) && !IsStageVariable(out)) return true;
    if (StorageOf(in) != StorageOf(out)) return false;
    return origins_.SameType(in->type(), out->type()) || IsSplitFrom(in, out);
  }

  // A member of a block of built-ins may become a variable.
  bool IsSplitFrom(const Inst* in, const Inst* out) const {
    const Inst* block = InnermostElement(Pointee(in->type()));
    if (origins_.OriginOf(out) || !IsStruct(block) || !out->Has(spv::DecorationBuiltIn)) return false;
    const Inst* type = Pointee(out->type());
    if (IsArray(Pointee(in->type())) && IsArray(type)) type = ElementType(type);
    for (uint32_t member = 0; member < block->size(); ++member) {
      if (block->DecorationValue(spv::DecorationBuiltIn, member) == out->DecorationValue(spv::DecorationBuiltIn)) {
        return origins_.SamePointee(block->arg(member), type);
      }
    }
    return false;
  }

  // Passes add hints such as NonWritable, so not all have to be the input's. A built-in has to.
  bool IsSource(const Inst* in, const Inst* out, std::span<const Attached> decorations) const {
    const auto is_inputs = [&](const Attached& each) { return Has(in, *each.decoration); };
    const auto is_new_built_in = [&](const Attached& each) { return IsBuiltInMark(each) && !is_inputs(each); };
    return IsSameSort(in, out) && (!IsConstant(out) || origins_.SameOperands(in->operands(), out->operands())) &&
           std::ranges::any_of(decorations, is_inputs) && std::ranges::none_of(decorations, is_new_built_in);
  }

  bool IsAbout(const Inst* in, std::span<const Attached> decorations) const {
    // A trial would tell nothing: without its built-ins, the same variable or block is rejected for lack of a location.
    const auto is_rejected_built_in = [&](const Attached& each) {
      return IsBuiltInMark(each) && (each.target == rejection_.inst() || IsStageVariable(rejection_.inst()));
    };
    if (std::ranges::any_of(decorations, is_rejected_built_in)) return true;
    return !rejection_.LastsWithout([&](const Inst* target, spv::Decoration kind) {
      return std::ranges::any_of(decorations, [&](const Attached& each) {
        return each.target == target && each.decoration->kind == kind && Has(in, *each.decoration);
      });
    });
  }

  static bool IsBuiltInMark(const Attached& each) { return each.decoration->kind == spv::DecorationBuiltIn; }

  const Origins& origins_;
  const Rejection& rejection_;
};

}  // namespace

Carried FindMisdecorated(const Origins& origins, const Rejection& rejection) {
  return Search(origins, rejection).Run();
}

}  // namespace spvlegal::blame
