#ifndef SPVLEGAL_CORE_VERIFY_VERIFIER_H_
#define SPVLEGAL_CORE_VERIFY_VERIFIER_H_

#include <optional>
#include <string>

#include "core/ir/module.h"

namespace spvlegal {

struct Fault {
  const Inst* where = nullptr;
  std::string message;
};

// Checks what every pass may assume of a module, relaxed or legal. Returns the first fault.
std::optional<Fault> Verify(const Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_VERIFY_VERIFIER_H_
