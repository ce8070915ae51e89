#include "passes/pointers/analysis/memories.h"

namespace spvlegal {

template <typename Visit>
void Memories::ForEachMemory(const MemoryRange& range, Visit visit) {
  const uint64_t entry = uint64_t{range.entry} << 32;
  if (range.family != 0) return visit(of_families_[entry | range.family], range.offset);
  for (const RootId root : roots_.Members(range.roots)) {
    const Congruence anywhere = {0, 1};
    if (!roots_[root].is_handle) visit(of_roots_[entry | root], root == roots_.device() ? anywhere : range.offset);
  }
}

Fact Memories::Load(const MemoryRange& range, uint32_t reader) {
  Fact fact;
  ForEachMemory(range, [&](Memory& memory, const Congruence& offset) {
    if (memory.readers.empty() || memory.readers.back() != reader) memory.readers.push_back(reader);
    memory.contents.Load(lattice_, offset, range.size, fact);
  });
  return fact;
}

std::vector<uint32_t> Memories::Store(const MemoryRange& range, const Fact& value) {
  std::vector<uint32_t> stale;
  ForEachMemory(range, [&](Memory& memory, const Congruence& offset) {
    if (!memory.contents.Store(lattice_, offset, range.size, value)) return;
    stale.insert(stale.end(), memory.readers.begin(), memory.readers.end());
    memory.readers.clear();
  });
  return stale;
}

}  // namespace spvlegal
