#ifndef SPVLEGAL_CORE_IR_WIDTHS_H_
#define SPVLEGAL_CORE_IR_WIDTHS_H_

#include <cstdint>

#include "core/ir/module.h"
#include "core/ir/query.h"

namespace spvlegal {

// BitWidth(), or 1 for bools.
inline uint32_t WidthOf(Inst* type) { return IsBool(ScalarOf(type)) ? 1 : BitWidth(type); }

// Whether the module's capabilities let it compute with an integer or float type, and not only load and store it.
inline bool DeclaresWidth(const Module& module, const Inst* number_type) {
  const bool is_int = IsInt(number_type);
  if (!is_int && number_type->size() != 1) return false;
  switch (BitWidth(number_type)) {
    case 8: return is_int && module.Declares(spv::CapabilityInt8);
    case 16: return module.Declares(is_int ? spv::CapabilityInt16 : spv::CapabilityFloat16);
    case 32: return true;
    case 64: return module.Declares(is_int ? spv::CapabilityInt64 : spv::CapabilityFloat64);
    default: return false;
  }
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_WIDTHS_H_
