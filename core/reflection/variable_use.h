#ifndef SPVLEGAL_CORE_REFLECTION_VARIABLE_USE_H_
#define SPVLEGAL_CORE_REFLECTION_VARIABLE_USE_H_

#include <map>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/module.h"
#include "core/reflection/reflection.h"

namespace spvlegal::reflection {

// Which global variables the code of a legal module names, and whether it reads or writes them. A pointer or handle
// that is passed on, through a call or a phi, counts as both.
class VariableUse {
 public:
  struct Use {
    const Inst* variable = nullptr;
    Access access;
  };
  // By Inst::index(), and so in the module's order.
  using Table = std::map<uint32_t, Use>;

  explicit VariableUse(const Module& module);

  // Its interface, and what its functions name.
  Table Of(const EntryPoint& entry) const;

 private:
  CallGraph calls_;
  std::map<uint32_t, Table> functions_;
};

}  // namespace spvlegal::reflection

#endif  // SPVLEGAL_CORE_REFLECTION_VARIABLE_USE_H_
