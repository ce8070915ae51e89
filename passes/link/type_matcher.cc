#include "passes/link/type_matcher.h"

#include <algorithm>
#include <span>

#include "core/ir/query.h"
#include "core/limits.h"

namespace spvlegal {

bool TypeMatcher::Match(const Inst* a, const Inst* b) {
  if (a == b || matched_.contains(PairKey(a, b))) return true;
  if (!IsType(a)) return HaveSameValue(a, b, 0);
  if (a->op() != b->op() || a->size() != b->size()) return false;
  if (IsPointer(a)) return IsLogicalPointer(a) == IsLogicalPointer(b);
  if (IsInt(a)) return BitWidth(a) == BitWidth(b);
  const auto same = [&](Operand x, Operand y) {
    return x.key() == y.key() || (IsComposite(a) && x.is_id() && y.is_id() && Match(x.id(), y.id()));
  };
  return std::ranges::equal(a->operands(), b->operands(), same) && matched_.insert(PairKey(a, b)).second;
}

// Names are part of a constant's identity, so two inputs may each have their own for one specialization constant.
bool TypeMatcher::HaveSameValue(const Inst* a, const Inst* b, uint32_t depth) {
  if (a == b || matched_.contains(PairKey(a, b))) return true;
  if (ConstantBits(a)) return ConstantBits(a) == ConstantBits(b);
  if (!IsSpecConstant(a) || a->op() != b->op() || depth > limits::kNesting || !Match(a->type(), b->type()) ||
      a->DecorationValue(spv::DecorationSpecId) != b->DecorationValue(spv::DecorationSpecId)) {
    return false;
  }
  const auto same = [&](Operand x, Operand y) {
    return x.key() == y.key() || (x.is_id() && y.is_id() && HaveSameValue(x.id(), y.id(), depth + 1));
  };
  return std::ranges::equal(a->operands(), b->operands(), same) && matched_.insert(PairKey(a, b)).second;
}

std::string TypeMatcher::Compare(Inst* use, Inst* definition) {
  if (use->op() != definition->op()) return "one is a function and the other a variable";
  if (use->op() == spv::OpVariable) return CompareVariables(use, definition);
  const std::span<Inst* const> wanted = AsFunction(use)->parameters();
  const std::span<Inst* const> given = AsFunction(definition)->parameters();
  if (wanted.size() != given.size()) {
    return "it is declared with " + std::to_string(wanted.size()) + " and defined with " +
           std::to_string(given.size()) + " parameters";
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (!Match(wanted[i]->type(), given[i]->type())) return "parameter " + std::to_string(i + 1) + " has another type";
  }
  return Match(use->type(), definition->type()) ? "" : "the result has another type";
}

std::string TypeMatcher::CompareVariables(const Inst* use, const Inst* definition) {
  if (StorageOf(use) != StorageOf(definition)) return "the storage classes differ";
  const Inst* wanted = Pointee(use->type());
  const Inst* given = Pointee(definition->type());
  // C lets a declaration leave out the length.
  const bool matches =
      IsArray(wanted) && IsArray(given) ? Match(ElementType(wanted), ElementType(given)) : Match(wanted, given);
  return matches ? "" : "the types differ";
}

}  // namespace spvlegal
