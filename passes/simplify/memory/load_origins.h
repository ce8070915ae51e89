#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOAD_ORIGINS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOAD_ORIGINS_H_

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// A part of what a load gave.
struct LoadOrigin {
  const Inst* load = nullptr;  // Null if the value is no such part.
  std::vector<uint32_t> path;

  bool operator==(const LoadOrigin&) const = default;
};

// Follows values that were taken apart and put together again, perhaps as another type, back to their load. Memoized.
class LoadOrigins {
 public:
  // What stores in one block fill a variable with, whole or part by part. They may leave parts out.
  LoadOrigin OfStores(std::span<Inst* const> stores);

 private:
  const LoadOrigin& Of(const Inst* value, int depth);
  LoadOrigin Trace(const Inst* value, int depth);

  std::unordered_map<const Inst*, LoadOrigin> known_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOAD_ORIGINS_H_
