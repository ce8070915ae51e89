#ifndef SPVLEGAL_CORE_ANALYSIS_LAYOUT_COMPARER_H_
#define SPVLEGAL_CORE_ANALYSIS_LAYOUT_COMPARER_H_

#include <cstdint>
#include <unordered_map>

#include "core/analysis/layout.h"

namespace spvlegal {

// Compares how two types lie in memory. Names do not count.
class LayoutComparer {
 public:
  // Some part is at another offset.
  static constexpr uint8_t kPlaces = 1;
  // Some part has another type, or an array may have another length.
  static constexpr uint8_t kParts = 2;

  explicit LayoutComparer(Layout& layout) : layout_(layout) {}

  // A set of the above.
  uint8_t Differences(const Shape& a, const Shape& b);

 private:
  Layout& layout_;
  // For pairs of structs, since types share their parts.
  std::unordered_map<uint64_t, uint8_t> known_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_LAYOUT_COMPARER_H_
