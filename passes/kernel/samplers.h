#ifndef SPVLEGAL_PASSES_KERNEL_SAMPLERS_H_
#define SPVLEGAL_PASSES_KERNEL_SAMPLERS_H_

#include <utility>
#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// What a kernel's image operations need of the samplers that the host makes.
class Samplers {
 public:
  struct Needs {
    // The shader divides coordinates by the size, so the sampler is a normalized one wherever it is used.
    bool is_normalized = false;
    // Of a literal sampler: its float coordinates count texels; it does not filter.
    bool takes_texels = false;
    bool is_nearest = false;
    bool reads_floats = false;
    bool reads_integers = false;
  };

  explicit Samplers(PassContext& context) : context_(context), module_(context.module()) {}

  void NoteUse(const Inst* user, Inst* sampler, bool reads_floats, bool needs_normalized);
  // Writes the needs into the kernels' arguments. A Vulkan sampler has a border of floats or one of integers, so a
  // literal sampler that needs both becomes two.
  void TellHost();

  Needs NeedsOf(const Inst* sampler) const { return needs_.Get(sampler); }
  Inst* VariableFor(Inst* sampler, bool reads_floats) const {
    return !reads_floats && for_integers_.Get(sampler) ? for_integers_.Get(sampler) : sampler;
  }

 private:
  void Describe(Inst* sampler, KernelArgument& argument, std::vector<KernelArgument>& added);

  PassContext& context_;
  Module& module_;
  InstMap<Needs> needs_;
  InstMap<Inst*> for_integers_;
  std::vector<std::pair<const Function*, Inst*>> uses_;
  uint32_t literal_count_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_SAMPLERS_H_
