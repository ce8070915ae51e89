#ifndef SPVLEGAL_PASSES_PROPERTIES_FIND_H_
#define SPVLEGAL_PASSES_PROPERTIES_FIND_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/ir/module.h"
#include "core/verify/verifier.h"

namespace spvlegal {

inline Fault FaultAt(const Inst* inst, std::string_view what) {
  return {inst, DescribePlace(inst) + " " + std::string(what)};
}

// The first function, parameter or code that `is_it`, with `what` is wrong with it.
template <typename Test>
std::optional<Fault> FindCode(const Module& module, std::string_view what, const Test& is_it) {
  for (const Function* function : module.functions) {
    if (is_it(function)) return FaultAt(function, what);
    for (const Inst* parameter : function->parameters()) {
      if (is_it(parameter)) return FaultAt(parameter, what);
    }
    for (const Block* block : function->blocks()) {
      for (const Inst* inst : block->insts()) {
        if (is_it(inst)) return FaultAt(inst, what);
      }
    }
  }
  return std::nullopt;
}

template <typename Test>
std::optional<Fault> FindVariable(const Module& module, std::string_view what, const Test& is_it) {
  for (const Inst* variable : module.variables) {
    if (is_it(variable)) return FaultAt(variable, what);
  }
  return std::nullopt;
}

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PROPERTIES_FIND_H_
