#ifndef SPVLEGAL_CORE_TRANSFORM_PROMOTION_NOTES_H_
#define SPVLEGAL_CORE_TRANSFORM_PROMOTION_NOTES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/assignments.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// A piece of an OpVariable that is to become a value, or a variable of its own.
struct PromotedPart {
  const Inst* variable;
  int64_t offset;
  Inst* type;
};

// Tells DebugInfo what the parts of variables hold once these are erased. Without DebugInfo it does nothing.
class PromotionNotes {
 public:
  // The parts of a variable do not overlap.
  PromotionNotes(PassContext& context, const Function& function, std::span<const PromotedPart> parts);

  bool is_wanted() const { return !slots_.empty(); }
  // From an instruction on, a part holds `value`; or lies in it, if that is an OpVariable.
  void Assign(const Inst* from, uint32_t part, Inst* value);
  // While those instructions are still in their blocks.
  void Apply();

 private:
  PassContext& context_;
  const Function& function_;
  std::vector<uint32_t> slots_;  // By part. kNoNode for one that the source has no name for.
  std::vector<Assignment> assignments_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_PROMOTION_NOTES_H_
