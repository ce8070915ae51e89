#ifndef SPVLEGAL_CORE_DIAGNOSTICS_CATALOG_H_
#define SPVLEGAL_CORE_DIAGNOSTICS_CATALOG_H_

#include <string_view>

#include "core/diagnostics/codes.h"

namespace spvlegal {

struct CodeInfo {
  std::string_view name;  // Tools match on it, so it never changes. Listed in docs/diagnostics.md.
  std::string_view help;
  bool is_error = true;  // Else a remark.
};

CodeInfo Describe(Code code);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_DIAGNOSTICS_CATALOG_H_
