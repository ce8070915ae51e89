#ifndef SPVLEGAL_PASSES_SIMPLIFY_FLOW_DETERMINED_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FLOW_DETERMINED_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/pass/pass_context.h"
#include "passes/simplify/memory/local_writes.h"

namespace spvlegal {

// Guesses, without changing anything, whether folding would make a value a constant at each call. A wrong guess costs
// time, or leaves a test that could have gone.
class Determination {
 public:
  explicit Determination(PassContext& context) : context_(context), writes_(context.module()) {}

  bool IsDetermined(const Inst* value);
  // Those that have to be inlined for the latest value.
  std::span<const Function* const> consulted() const { return consulted_; }

 private:
  // With a `member`, only that part of an aggregate matters.
  bool OfValue(const Inst* value, uint32_t member);
  bool OfMemory(Inst* pointer, uint32_t member);
  bool OfStores(const Inst* variable, uint32_t member);
  bool OfResults(const Function* function, uint32_t member);
  template <typename Test>
  bool OfArguments(const Inst* parameter, const Test& test);
  bool Spend() { return ++steps_ < kMostSteps; }

  // For each value. This also bounds the recursion.
  static constexpr uint32_t kMostSteps = 128;

  PassContext& context_;
  LocalWrites writes_;
  uint32_t steps_ = 0;
  std::vector<const Function*> consulted_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FLOW_DETERMINED_H_
