#ifndef SPVLEGAL_CORE_IR_KERNEL_ARGUMENT_H_
#define SPVLEGAL_CORE_IR_KERNEL_ARGUMENT_H_

#include <cstdint>
#include <string>

namespace spvlegal {

// Where the host puts one argument of a kernel.
struct KernelArgument {
  enum class Kind : uint8_t {
    kBuffer,          // A global or constant pointer: binding.
    kLocal,           // A local pointer: spec_id, whose value is the size in bytes.
    kPushConstant,    // By value: offset, size.
    kValueInBuffer,   // By value, in a storage buffer: binding, offset, size.
    kSampledImage,    // binding.
    kStorageImage,    // binding.
    kSampler,         // binding.
    kLiteralSampler,  // No parameter, so no ordinal, but the host binds it too: binding, sampler_flags.
  };

  std::string name;  // Empty if the module does not say.
  uint32_t ordinal = 0;
  Kind kind = Kind::kBuffer;
  uint32_t set = 0;  // Of whatever has a binding.
  uint32_t binding = 0;
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t spec_id = 0;
  uint32_t sampler_flags = 0;    // OpenCL C's CLK_NORMALIZED_COORDS_*, CLK_ADDRESS_* and CLK_FILTER_* bits.
  bool is_texel_buffer = false;  // Of an image.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_KERNEL_ARGUMENT_H_
