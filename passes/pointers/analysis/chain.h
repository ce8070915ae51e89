#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_CHAIN_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_CHAIN_H_

#include <cstdint>
#include <vector>

#include "core/analysis/layout.h"
#include "passes/pointers/analysis/paths.h"
#include "passes/pointers/analysis/specialized_layout.h"

namespace spvlegal {

// (index >> shift) * stride bytes, where the bits shifted out are known to be zero.
struct ChainTerm {
  Inst* index;
  uint32_t shift;
  int64_t stride;
  uint32_t bound;  // The index is below this; 0 if nothing is promised.
  // One of several terms that a sum was split into. Alone it may not fit in 32 bits.
  bool is_summand = false;
  Inst* scale = nullptr;  // A specialization constant that multiplies the index.
};

// An index that chooses among buffers, and how many of them one step passes.
struct SlotTerm {
  Inst* index;
  uint32_t count;
};

// What an access chain adds to its base. Offsets are 32 bits wide, so the strides fit in as many.
struct ChainOffset {
  int64_t constant = 0;
  std::vector<ChainTerm> terms;
  std::vector<SlotTerm> slot_terms;
  PathId path = kNoPath;
};

struct ChainStep;

// The analysis and the rewriting both read chains through this, so they agree on every stride.
class ChainReader {
 public:
  ChainReader(const Module& module, Layout& layout, SpecializedLayout& specialized, Paths& paths)
      : module_(module), layout_(layout), specialized_(specialized), paths_(paths) {}

  // The result lasts until the next call.
  const ChainOffset& Read(const Inst* chain, PathId base_path, const Inst* buffer_element);

 private:
  void AddStep(const ChainStep& step);
  void AddIndex(Inst* index, int64_t stride, uint32_t bound);
  void AddOpenElements(Inst* index, Inst* element);
  void AddByteIndex(Inst* index, int64_t stride, int depth);

  const Module& module_;
  Layout& layout_;
  SpecializedLayout& specialized_;
  Paths& paths_;
  ChainOffset result_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_CHAIN_H_
