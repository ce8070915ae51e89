// clvk splits a launch that is uneven or too large into several dispatches. Push constants tell each where it lies in
// the whole range.
#ifndef SPVLEGAL_PASSES_KERNEL_CLSPV_RANGE_H_
#define SPVLEGAL_PASSES_KERNEL_CLSPV_RANGE_H_

#include <cstdint>
#include <map>
#include <string_view>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Three words, one for each axis.
inline constexpr uint32_t kRangeConstantBytes = 12;

// Gives offsets, from 0 on, to the constants that the module's built-ins need. They are the same for every kernel.
void PlaceRangeConstants(Module& module);

// The name of a constant in a block, and the reflection instruction that announces it.
std::string_view RangeConstantName(spv::BuiltIn built_in);
uint32_t RangeConstantInstruction(spv::BuiltIn built_in);

// Kernels share functions but not their push constants, so each copies these to Private variables when it starts.
class RangeLoader {
 public:
  explicit RangeLoader(PassContext& context) : context_(context), module_(context.module()) {}

  // For a global id or a group's id, that of the dispatch's first. Otherwise the value of the built-in.
  Inst* Load(Builder& builder, spv::BuiltIn built_in);
  // Call it last. The constants are the first members of the push-constant block in the entry point's interface.
  void Fill(const EntryPoint& entry);

 private:
  PassContext& context_;
  Module& module_;
  std::map<spv::BuiltIn, Inst*> variables_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_CLSPV_RANGE_H_
