#include "passes/pointers/payloads.h"

#include <algorithm>
#include <span>

#include "core/ir/query.h"

namespace spvlegal {

bool MayEndInTag(const Inst* type) {
  if (!IsStruct(type) || type->size() == 0) return false;
  const Inst* last = type->arg(type->size() - 1);
  return IsComposite(last) ? MayEndInTag(last) : type->size() == 1;
}

void NotePayloads(Layout& layout, Roots& roots, const Pointer& pointer, Inst* viewed) {
  if (!IsComposite(viewed)) return;
  const std::span<const RootId> members = roots.Members(pointer.fact.roots);
  const Congruence known = pointer.offset.congruence();
  const bool is_certain = members.size() == 1 && known.period == 0;
  for (const RootId id : members) {
    Root& root = roots[id];
    if (!MayEndInTag(root.type)) continue;
    const auto size = static_cast<int64_t>(layout.PaddedSize({root.type}));
    // An offset that varies is taken at its last value within the type, or at its constant part if that is further.
    const int64_t last = known.period == 0 ? known.first : size - 1 - FloorMod(size - 1 - known.first, known.period);
    const int64_t end = std::max(last, pointer.offset.constant()) + static_cast<int64_t>(layout.Size(viewed));
    if (end <= size || (!is_certain && end - size > kLikelyPayloadBytes)) continue;
    root.payload_end = std::max(root.payload_end, end);
    root.has_payload |= is_certain;
  }
}

}  // namespace spvlegal
