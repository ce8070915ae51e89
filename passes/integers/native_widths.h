#ifndef SPVLEGAL_PASSES_INTEGERS_NATIVE_WIDTHS_H_
#define SPVLEGAL_PASSES_INTEGERS_NATIVE_WIDTHS_H_

#include <cstdint>
#include <optional>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Int8, Int16 or Int64.
std::optional<spv::Capability> CapabilityForWidth(uint32_t width);

// The integer widths that the output computes with. Besides 32, one of 8, 16 and 64 is among them if it is not
// forbidden and a shader declares it, the user allows it, or the program needs it.
class NativeWidths {
 public:
  explicit NativeWidths(const PassContext& context);

  bool Has(uint32_t width) const { return width == 32 || (CapabilityForWidth(width) && (widths_ & width) != 0); }

 private:
  uint32_t widths_ = 0;  // The sum of the widths, which are powers of two.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_NATIVE_WIDTHS_H_
