#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_MEMORIES_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_MEMORIES_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "passes/pointers/analysis/contents.h"
#include "passes/pointers/analysis/fact.h"
#include "passes/pointers/analysis/roots.h"

namespace spvlegal {

// The bytes that a load or a store may touch.
struct MemoryRange {
  uint32_t entry = 0;   // Of an entry point that has its own view of memory.
  uint32_t family = 0;  // Of a direct pointer, which has none of the following.
  RootSet roots = 0;
  Congruence offset;
  int64_t size = 1;
};

// The addresses that each root may hold, and which instances have read them.
class Memories {
 public:
  Memories(Lattice& lattice, Roots& roots) : lattice_(lattice), roots_(roots) {}

  Fact Load(const MemoryRange& range, uint32_t reader);
  // Returns the readers that have to be evaluated again.
  std::vector<uint32_t> Store(const MemoryRange& range, const Fact& value);

 private:
  struct Memory {
    Contents contents;
    std::vector<uint32_t> readers;
  };

  template <typename Visit>
  void ForEachMemory(const MemoryRange& range, Visit visit);

  Lattice& lattice_;
  Roots& roots_;
  std::unordered_map<uint64_t, Memory> of_roots_;
  // Direct variables hold no references, but may hold an address as an integer.
  std::unordered_map<uint64_t, Memory> of_families_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_MEMORIES_H_
