#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_ADDRESS_SPACE_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_ADDRESS_SPACE_H_

#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"
#include "passes/pointers/access.h"
#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {

// Where each root starts, for a program that takes addresses as data.
//
// With 8 bytes a root has the low word to itself, and starts far enough into it that a step just outside the object
// carries nothing. With 4 bytes roots lie one after another, and buffers are as large as the host binds them.
//
// What depends on the size of a buffer is computed once, at the start of the function that the builder is in.
class AddressSpace {
 public:
  AddressSpace(PassContext& context, PointsTo& points_to, Builder& builder, Accesses& accesses);

  // The address of offset 0, or its low word. A multiple of kAlignment.
  Inst* StartOf(RootId root);
  // Whether the host has bound no buffer to a kernel's argument. The constant false for other roots.
  Inst* IsNull(RootId root);
  // With 4 bytes: a number that orders roots as their starts do.
  uint64_t RankOf(RootId root) const { return ranks_[root]; }
  // Has the entry points lay out their buffers, if any code asked where they are.
  void Finish();

  static constexpr uint32_t kAlignment = 0x1000;

 private:
  struct Values {
    Inst* bytes = nullptr;
    Inst* start = nullptr;
    Inst* is_null = nullptr;
  };

  void AssignRanges();
  bool IsSizedByHost(RootId root);
  Values& ValuesOf(RootId root);
  Inst* QueryBytes(RootId root);

  PassContext& context_;
  Module& module_;
  PointsTo& points_to_;
  const Builder& cursor_;
  Builder b_;
  Accesses& accesses_;
  TypeContains has_runtime_array_{IsRuntimeArray};
  InstMap<bool> is_argument_;
  std::unordered_map<uint64_t, Values> values_;  // By function and root.
  InstMap<Inst*> prologue_ends_;                 // By function: its first instruction that is not ours.

  // With 4 bytes. A rank is the start itself, unless the root has a variable that holds that.
  std::vector<uint64_t> ranks_;
  std::vector<Inst*> start_variables_;
  std::vector<std::vector<RootId>> entry_buffers_;
  uint32_t first_buffer_ = 0;
  bool uses_start_variables_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_ADDRESS_SPACE_H_
