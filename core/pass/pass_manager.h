#ifndef SPVLEGAL_CORE_PASS_PASS_MANAGER_H_
#define SPVLEGAL_CORE_PASS_PASS_MANAGER_H_

#include <functional>
#include <span>

#include "core/pass/pass.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

struct PassHooks {
  // Holds each pass to its contract: the properties that it keeps and establishes are true, it owns up to each change,
  // and it changes no interned node.
  bool verify_each = false;
  std::function<void(const Pass&)> after_pass;
};

// Runs the passes in order. Once an error is reported, stops at the first step that cannot run after one.
//
// A need that no pass before has established is checked, and is a usage error if the module lacks it. Throws
// FatalError.
void RunPasses(std::span<const Pass> passes, PassContext& context, const PassHooks& hooks = {});

// Throws a usage error that names the first pass which is out of place.
void RequireRightOrder(std::span<const Pass> passes, Coverage coverage);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_PASS_PASS_MANAGER_H_
