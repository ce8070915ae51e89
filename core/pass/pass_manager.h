#ifndef SPVLEGAL_CORE_PASS_PASS_MANAGER_H_
#define SPVLEGAL_CORE_PASS_PASS_MANAGER_H_

#include <functional>
#include <span>
#include <string_view>

#include "core/pass/pass_context.h"

namespace spvlegal {

struct Pass {
  std::string_view name;
  std::string_view summary;
  // Returns whether it may have changed the module.
  bool (*run)(PassContext&);
  // Also runs after an error, to report more in the same run. An error that leaves the module unfit even for
  // these passes must be followed by a pass without this flag.
  bool runs_after_errors = false;
};

struct PassHooks {
  // Checks the IR after each pass that changed it.
  bool verify_each = false;
  // Called after each pass, with the seconds that it took.
  std::function<void(const Pass&, double)> after_pass;
};

// Runs the passes in order. Once an error is reported, stops at the first pass that cannot run after one.
// Throws FatalError.
void RunPasses(std::span<const Pass> passes, PassContext& context, const PassHooks& hooks = {});

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_PASS_PASS_MANAGER_H_
