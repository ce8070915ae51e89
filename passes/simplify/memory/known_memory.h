#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_KNOWN_MEMORY_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_KNOWN_MEMORY_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/module.h"

namespace spvlegal {

// The variable, parameter or address that a pointer is a chain into.
Inst* BaseOf(Inst* pointer);
// None if the pointer is no chain.
std::span<const Operand> IndicesOf(const Inst* pointer);

// What loads would give, as a walk in reverse post-order finds. Only for a legal module, where types tell memory apart.
class KnownMemory {
 public:
  explicit KnownMemory(const Module& module);

  void Start(size_t block_count);
  // `sources` are the numbers of the blocks that may lead here. Nothing is known unless all were left already.
  void Enter(std::span<const uint32_t> sources);
  void Leave(uint32_t block);

  // Whether the load gives one value throughout the invocation.
  bool IsSteady(const Inst* load);
  // The value that it would give, or null.
  Inst* Load(Inst* load);
  // Erases a store that this one makes dead, or this one if it changes nothing. Returns whether it did.
  bool Store(Inst* store);
  // For any other code that reads, or has effects.
  void NoteRead();
  void Forget() { known_.clear(); }

 private:
  struct Known {
    Inst* pointer;
    Inst* value;         // Null if it is not known after all.
    Inst* unread_store;  // In the current block.
  };
  struct Span {
    uint32_t start = 0;
    uint32_t size = 0;
    bool was_left = false;
  };

  bool IsTracked(const Inst* access);
  void Remember(const Known& known);

  bool has_ray_stage_;
  TypeContains is_shared_;
  std::vector<Known> known_;
  std::vector<Known> at_ends_;
  std::vector<Span> ends_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_KNOWN_MEMORY_H_
