// What the passes settle for --clspv-reflection, until the last of them writes it into the module.
#ifndef SPVLEGAL_CORE_IR_CLSPV_NOTES_H_
#define SPVLEGAL_CORE_IR_CLSPV_NOTES_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "spirv/unified1/spirv.hpp"

namespace spvlegal {

struct ClspvArgumentNotes {
  // The answers to clGetKernelArgInfo.
  std::string type_name;
  uint32_t address_qualifier = 0;
  uint32_t access_qualifier = 0;
  uint32_t type_qualifiers = 0;
  // By reflection instruction: where in the push constants there is room for a fact about this image or sampler.
  std::map<uint32_t, uint32_t> fact_offsets;
  std::vector<uint32_t> facts_read;
};

struct ClspvNotes {
  // The printf buffer is here until the sets are packed.
  static constexpr uint32_t kPrintfSet = 3;

  struct PrintfFormat {
    std::string text;
    std::vector<uint32_t> argument_bytes;

    auto operator<=>(const PrintfFormat&) const = default;
  };

  // By the built-in that needs it: the offset of a push constant that describes the launch.
  std::map<spv::BuiltIn, uint32_t> range_offsets;
  // How many more buffers of the whole module, for printf or for tables, the host can bind.
  uint32_t spare_buffers = 0;
  std::map<PrintfFormat, uint32_t> printf_ids;
  uint32_t printf_set = kPrintfSet;
  // The one entry point is no kernel, and is there because Vulkan takes no module without.
  bool has_no_kernel = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_CLSPV_NOTES_H_
