#ifndef SPVLEGAL_PASSES_LAYOUT_BOUNDS_H_
#define SPVLEGAL_PASSES_LAYOUT_BOUNDS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/pass/pass_context.h"
#include "passes/layout/view_graph.h"

namespace spvlegal {

// What the declarations alone say about the objects of a node.
struct Bounds {
  static constexpr auto kNone = static_cast<int64_t>(Layout::kHuge);

  int64_t declared = 0;   // The end of its last member.
  int64_t aligned = 0;    // The same, with the tail that its scalars ask for.
  int64_t padded = 0;     // The same, with the tail that its vectors may ask for.
  int64_t limit = kNone;  // The least distance to a neighbour, in any struct or array.
  int64_t room = kNone;   // The same, or to the limit of something that it is laid over.
  bool is_exact = false;  // Its size is `limit`.
  bool may_be_enum = false;
  bool is_on_plain_memory = false;  // It is laid over bytes that another type declares.
  uint8_t host_access = 0;
};

// Whether the host's own parts lie under the guest, rather than the payload of an enum.
bool CoversPlainMemory(const Placement& placement, std::span<const Bounds> bounds);

// By node. Reports a stated size that the members do not fit in.
std::vector<Bounds> FindBounds(PassContext& context, const ViewGraph& graph);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_BOUNDS_H_
