#ifndef SPVLEGAL_CORE_TRANSFORM_INLINER_H_
#define SPVLEGAL_CORE_TRANSFORM_INLINER_H_

#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"

namespace spvlegal {

// Replaces calls by copies of their callees. One inliner serves a whole pass.
//
// The copies keep their locations, as inlined frames. If a callee never returns, what followed the call is unreachable.
// Splitting a block moves its rest, so take the calls of one block from last to first.
class Inliner {
 public:
  explicit Inliner(Module& module) : module_(module), b_(module) {}

  // False for an import, for a function that calls itself, and where a mark or ByVal would be lost.
  static bool CanInline(const Inst* call);
  // Appends the calls among the copied code to `new_calls`.
  void Inline(Inst* call, std::vector<Inst*>& new_calls);
  // The number of instructions that were copied so far.
  uint64_t copied() const { return copied_; }

 private:
  void BindParameters(const Inst* call);
  Inst* CopyStraightLine(const Inst* call);
  Inst* CopyBlocks(Inst* call);
  void CopyInst(const Inst* original, const Inst* call);
  Inst* Copied(Inst* value) const { return value->parent() ? copies_.Get(value) : value; }
  LocationId InlinedAt(LocationId location, const Inst* call);

  Module& module_;
  Builder b_;
  InstMap<Inst*> copies_;
  // Of the current call: the copies that still have the callee's operands, and its locations.
  std::vector<Inst*> unbound_;
  std::vector<Inst*> located_;  // The other new code that has a location of the callee.
  std::unordered_map<LocationId, LocationId> locations_;
  uint64_t copied_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_INLINER_H_
