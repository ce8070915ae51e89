#ifndef SPVLEGAL_PASSES_SIMPLIFY_VALUES_NUMBERING_H_
#define SPVLEGAL_PASSES_SIMPLIFY_VALUES_NUMBERING_H_

#include <cstdint>
#include <vector>

#include "core/analysis/graph.h"
#include "core/ir/inst.h"

namespace spvlegal {

// Finds earlier code of one function that computes the same value.
class ValueNumbering {
 public:
  // `dominators` is null for a function of one block.
  void Start(const DominatorTree* dominators);
  // An equal instruction that dominates this one. Else null, and this one is remembered.
  Inst* Find(Inst* inst);

 private:
  struct Entry {
    Inst* inst = nullptr;
    uint64_t hash = 0;
  };

  Entry& EntryFor(const Inst* inst, uint64_t hash);
  void Grow();

  const DominatorTree* dominators_ = nullptr;
  std::vector<Entry> entries_;  // Open addressing; the size is a power of two.
  size_t count_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_VALUES_NUMBERING_H_
