#ifndef SPVLEGAL_CORE_IR_DEMANGLE_H_
#define SPVLEGAL_CORE_IR_DEMANGLE_H_

#include <string>
#include <string_view>

namespace spvlegal {

// A C++ name as the source spells it. Any other comes back as it is.
std::string Demangled(std::string_view name);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_DEMANGLE_H_
