#include "core/ir/marks.h"

#include <utility>

namespace spvlegal {

Mark ClassifyMark(std::string_view reason) {
  // By the start of the reason.
  static constexpr std::pair<std::string_view, Mark> kReasons[] = {
      {"constant `OpTypeRuntimeArray` value", Mark::kExact},
      {"unsupported unsized ", Mark::kExact},
      {"constant arrays/structs cannot contain pointers", Mark::kExact},
      {"undersized ", Mark::kStandIn},
      {"unsupported constant", Mark::kStandIn},
      {"unsupported `", Mark::kStandIn},
      {"cannot reinterpret", Mark::kStandIn},
      {"globals are not supported yet", Mark::kStatic},
      {"saturating_add is not implemented yet", Mark::kSaturatingAdd},
      {"saturating_sub is not implemented yet", Mark::kSaturatingSub},
      {"volatile load is not supported yet", Mark::kVolatileLoad},
  };
  for (const auto& [start, mark] : kReasons) {
    if (reason.starts_with(start)) return mark;
  }
  return Mark::kOther;
}

}  // namespace spvlegal
