// Finds the structs that may hold data where they have no member. See padding.h.
#ifndef SPVLEGAL_PASSES_ABI_HIDDEN_BYTES_H_
#define SPVLEGAL_PASSES_ABI_HIDDEN_BYTES_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/module.h"
#include "core/ir/query.h"

namespace spvlegal {

inline constexpr uint64_t kMaxPayloadBytes = 4096;

// Of a struct.
struct HiddenBytes {
  bool need_members = false;
  bool in_fourth_lanes = false;   // Of its three-lane vectors.
  uint64_t payload_end = 0;       // Of an enum that is declared as its tag alone.
  uint64_t room = Layout::kHuge;  // Up to its nearest neighbour in any array or struct.
};

InstMap<HiddenBytes> FindHiddenBytes(Module& module, Layout& layout);

inline bool HasThreeLanes(const Inst* type) { return Lanes(type) == 3; }

// Whether nothing fixes the offsets of a struct, so that members can make way for one that grows.
inline bool MayShift(const Module& module, const Inst* type) {
  return !module.from_kernel && !type->Has(spv::DecorationOffset, 0);
}

// The offset and the index of each member.
std::vector<std::pair<uint64_t, uint32_t>> MembersByOffset(Layout& layout, Inst* type);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ABI_HIDDEN_BYTES_H_
