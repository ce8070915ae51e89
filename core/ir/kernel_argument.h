#ifndef SPVLEGAL_CORE_IR_KERNEL_ARGUMENT_H_
#define SPVLEGAL_CORE_IR_KERNEL_ARGUMENT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/ir/clspv_notes.h"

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
  bool is_address = false;       // Of a value: it is a device address.
  bool is_extern = false;        // Of local memory: it is no parameter, but an array that the launch gives a size.

  // Of a buffer: the index of its variable, or 0 if it is unused; and the ordinals of those that it is compared with.
  uint32_t variable = 0;
  bool is_restrict = false;
  std::vector<uint32_t> compared_with;
  // Of a sampler: it must take normalized coordinates, and the kinds of texel that it reads.
  bool is_normalized = false;
  bool reads_floats = false;
  bool reads_integers = false;

  ClspvArgumentNotes clspv;
};

// The storage buffer that holds a module's program-scope variables.
struct GlobalsBuffer {
  struct Variable {
    std::string name;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  uint32_t set = 0;
  uint32_t binding = 0;
  std::vector<uint8_t> data;  // What the host fills it with. Empty if there is no such buffer.
  std::vector<Variable> variables;
};

// What an entry point asks of the size of a storage buffer.
struct SizeRule {
  enum class Kind : uint8_t {
    kWholeWords,      // It is a multiple of 4.
    kInAddressSpace,  // All buffers with this rule are less than 4 GiB together.
  };

  Kind kind;
  uint32_t set;
  uint32_t binding;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_KERNEL_ARGUMENT_H_
