#ifndef SPVLEGAL_CORE_TRANSFORM_INLINER_H_
#define SPVLEGAL_CORE_TRANSFORM_INLINER_H_

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"

namespace spvlegal {

// Replaces calls by copies of their callees. One inliner serves a whole pass.
//
// The copies keep their locations, as inlined frames. If a callee never returns, what followed the call is unreachable.
class Inliner {
 public:
  // It stops once it has copied `budget` instructions.
  Inliner(Module& module, uint64_t budget) : module_(module), b_(module), budget_(budget) {}

  // Inlines the chosen ones among a function's calls, given in its order, and among those that this brings in. Returns
  // the calls that stay. So does one to an import or to its own function, and one that would lose a mark or ByVal.
  std::vector<Inst*> InlineAmong(std::span<Inst* const> calls, const std::function<bool(const Inst* call)>& choose);
  // The number of instructions that were copied so far, and one for each call.
  uint64_t copied() const { return copied_; }

 private:
  void Inline(Inst* call, std::vector<Inst*>& new_calls);
  void BindParameters(const Inst* call);
  Inst* CopyStraightLine(const Inst* call);
  Inst* CopyBlocks(Inst* call);
  void CopyInst(const Inst* original, const Inst* call);
  Inst* Copied(Inst* value) const { return value->parent() ? copies_.Get(value) : value; }
  LocationId InlinedAt(LocationId location, const Inst* call);

  Module& module_;
  Builder b_;
  uint64_t budget_;
  InstMap<Inst*> copies_;
  // Of the current call: the copies that still have the callee's operands, and its locations.
  std::vector<Inst*> unbound_;
  std::vector<Inst*> located_;  // The other new code that has a location of the callee.
  std::unordered_map<LocationId, LocationId> locations_;
  uint64_t copied_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_INLINER_H_
