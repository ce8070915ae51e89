#include "core/pass/pass_manager.h"

#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/pass/fingerprint.h"

namespace spvlegal {
namespace {

std::string Quoted(std::string_view name) { return "`" + std::string(name) + "`"; }

class PassManager {
 public:
  PassManager(PassContext& context, const PassHooks& hooks) : context_(context), hooks_(hooks) {}

  void Run(std::span<const Pass> passes) {
    for (const Pass& pass : passes) {
      if (!context_.failed()) CheckNeeds(pass);
      bool changed = false;
      for (const Step& step : pass.steps) {
        if (context_.failed() && !step.runs_after_errors) return;
        changed |= RunStep(pass, step);
      }
      if (hooks_.after_pass) hooks_.after_pass(pass);
      Settle(pass, changed);
    }
  }

 private:
  bool IsHeld(const Property& property) const { return std::ranges::count(held_, property) != 0; }

  void CheckNeeds(const Pass& pass) {
    for (const Property& need : pass.needs) {
      if (IsHeld(need)) continue;
      if (const std::optional<Fault> fault = need.check(context_)) {
        throw FatalError(Code::kUsage, "the pass " + Quoted(pass.name) + " needs " + Quoted(need.name) +
                                           ", which no chosen pass establishes, but " + fault->message);
      }
      held_.push_back(need);
    }
  }

  bool RunStep(const Pass& pass, const Step& step) {
    const Module& module = context_.module();
    const size_t interned = module.interned().size();
    const Fingerprint before = hooks_.verify_each ? FingerprintOf(module, interned) : Fingerprint();
    const bool changed = step.run(context_);
    if (changed) context_.InvalidateAnalyses();
    if (!hooks_.verify_each || context_.failed()) return changed;

    const Fingerprint after = FingerprintOf(module, interned);
    const std::string culprit = "step " + std::to_string(&step - pass.steps.begin() + 1) + " of " + Quoted(pass.name);
    if (after.interned != before.interned) InternalError(culprit + " changed a type or a constant in place");
    if (!changed && after.code != before.code) InternalError(culprit + " changed the module, and says that it did not");
    return changed;
  }

  void Settle(const Pass& pass, bool changed) {
    std::erase_if(held_,
                  [&](const Property& each) { return Lists(pass.breaks, each) || Lists(pass.establishes, each); });
    const size_t kept = held_.size();
    held_.insert(held_.end(), pass.establishes.begin(), pass.establishes.end());
    if (!hooks_.verify_each || context_.failed()) return;
    for (const Property& property : std::span(held_).subspan(changed ? 0 : kept)) {
      if (const std::optional<Fault> fault = property.check(context_)) {
        InternalError("after " + Quoted(pass.name) + ", " + Quoted(property.name) +
                      " does not hold: " + fault->message);
      }
    }
  }

  PassContext& context_;
  const PassHooks& hooks_;
  std::vector<Property> held_;
};

}  // namespace

void RunPasses(std::span<const Pass> passes, PassContext& context, const PassHooks& hooks) {
  PassManager(context, hooks).Run(passes);
}

void RequireRightOrder(std::span<const Pass> passes, Coverage coverage) {
  const std::optional<WrongOrder> wrong = FindWrongOrder(passes, coverage);
  if (!wrong) return;
  const std::string need = "the pass " + Quoted(wrong->pass->name) + " needs " + Quoted(wrong->property.name);
  if (!wrong->provider) throw FatalError(Code::kUsage, need + ", which no pass establishes");
  throw FatalError(Code::kUsage,
                   need + "; run " + Quoted(wrong->provider->name) + " before it, and after any pass that breaks that");
}

}  // namespace spvlegal
