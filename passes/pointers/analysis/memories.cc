#include "passes/pointers/analysis/memories.h"

namespace spvlegal {

template <typename Visit>
void Memories::ForEachMemory(const MemoryRange& range, Visit visit) {
  const uint64_t entry = uint64_t{range.entry} << 32;
  if (range.family != 0) return visit(of_families_[entry | range.family]);
  for (const RootId root : roots_.Members(range.roots)) {
    if (!roots_[root].is_handle) visit(of_roots_[entry | root]);
  }
}

Fact Memories::Load(const MemoryRange& range, uint32_t reader) {
  Fact fact;
  ForEachMemory(range, [&](Memory& memory) {
    if (memory.readers.empty() || memory.readers.back() != reader) memory.readers.push_back(reader);
    memory.contents.Load(lattice_, range.offset, range.size, fact);
  });
  return fact;
}

std::vector<uint32_t> Memories::Store(const MemoryRange& range, const Fact& value) {
  std::vector<uint32_t> stale;
  ForEachMemory(range, [&](Memory& memory) {
    if (!memory.contents.Store(lattice_, range.offset, range.size, value)) return;
    stale.insert(stale.end(), memory.readers.begin(), memory.readers.end());
    memory.readers.clear();
  });
  return stale;
}

}  // namespace spvlegal
