#ifndef SPVLEGAL_CORE_ANALYSIS_TYPE_PREDICATE_H_
#define SPVLEGAL_CORE_ANALYSIS_TYPE_PREDICATE_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "core/ir/query.h"

namespace spvlegal {

// Whether a type, or any part of it, passes a test. Memoized, and does not look through pointers.
class TypeContains {
 public:
  explicit TypeContains(std::function<bool(const Inst*)> test) : test_(std::move(test)) {}

  bool operator()(const Inst* type) {
    if (!type) return false;
    if (answers_.Get(type) == kUnknown) {
      const bool found = test_(type) || (IsComposite(type) && AnyPart(type));
      answers_[type] = found ? kYes : kNo;
    }
    return answers_.Get(type) == kYes;
  }

 private:
  enum Answer : uint8_t { kUnknown, kNo, kYes };

  bool AnyPart(const Inst* type) {
    if (!IsStruct(type)) return (*this)(type->arg(0));
    return std::ranges::any_of(type->operands(), [this](Operand member) { return (*this)(member.id()); });
  }

  std::function<bool(const Inst*)> test_;
  InstMap<Answer> answers_;
};

// Whether `lanes` is a vector of bools and `bits` an integer with a bit for each.
inline bool IsBitPerLane(const Inst* lanes, const Inst* bits) {
  return IsVector(lanes) && IsBool(lanes->arg(0)) && IsInt(bits) && BitWidth(bits) == Lanes(lanes);
}

// A value that stands for a place rather than for data: a logical pointer or a handle.
inline bool IsReference(const Inst* type) { return IsLogicalPointer(type) || IsHandle(type); }

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_TYPE_PREDICATE_H_
