#include "core/pass/pass_manager.h"

#include <chrono>
#include <string>

#include "core/verify/verifier.h"

namespace spvlegal {

void RunPasses(std::span<const Pass> passes, PassContext& context, const PassHooks& hooks) {
  // Once the harmless faults of the input are gone, no pass may bring one back.
  bool is_mended = hooks.verify_each && !Verify(context.module(), Rules::kMended);
  for (const Pass& pass : passes) {
    if (context.failed() && !pass.runs_after_errors) return;
    const auto start = std::chrono::steady_clock::now();
    const bool changed = pass.run(context);
    if (changed) context.InvalidateAnalyses();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (hooks.after_pass) hooks.after_pass(pass, elapsed.count());
    if (!changed || !hooks.verify_each || context.failed()) continue;
    std::optional<Fault> fault = Verify(context.module(), Rules::kMended);
    if (!fault) is_mended = true;
    if (!is_mended) fault = Verify(context.module(), Rules::kRewritten);
    if (fault) {
      context.Error(Code::kInternal, fault->where, "after pass `" + std::string(pass.name) + "`: " + fault->message);
      return;
    }
  }
}

}  // namespace spvlegal
