#ifndef SPVLEGAL_PASSES_KERNEL_ABI_LITERAL_SAMPLERS_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_LITERAL_SAMPLERS_H_

#include <cstdint>
#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Replaces each OpConstantSampler by a load from a variable that all kernels share.
class LiteralSamplers {
 public:
  LiteralSamplers(PassContext& context, uint32_t set);

  bool empty() const { return samplers_.empty(); }
  std::vector<KernelArgument> UsedBy(Function* kernel) const;

 private:
  struct Sampler {
    KernelArgument description;
    Inst* variable;
    std::vector<const Function*> users;
  };

  Sampler& SamplerOf(const Inst* literal);
  void ReplaceOperand(Inst* inst, uint32_t position);

  PassContext& context_;
  Module& module_;
  uint32_t set_;
  std::vector<Sampler> samplers_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_LITERAL_SAMPLERS_H_
