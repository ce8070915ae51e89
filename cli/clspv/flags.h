// clspv's command line, as what to ask of clang and of spvlegal.
#ifndef SPVLEGAL_CLI_CLSPV_FLAGS_H_
#define SPVLEGAL_CLI_CLSPV_FLAGS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "api/spvlegal.hpp"

namespace spvlegal::clspv {

// By width in bits.
struct FloatModes {
  std::vector<uint32_t> round_to_nearest;
  std::vector<uint32_t> keep_subnormals;
};

struct Request {
  std::vector<std::string> inputs;
  std::string output = "a.spv";
  bool inputs_are_ir = false;
  bool makes_object = false;
  bool has_64_bit_pointers = false;
  bool optimizes = true;
  bool swaps_channels_of_image_buffers = false;
  std::vector<std::string> clang_flags;
  std::vector<api::Option> options;
  FloatModes float_modes;
};

// Throws cli::UsageError.
Request ParseFlags(const std::vector<std::string>& arguments);

}  // namespace spvlegal::clspv

#endif  // SPVLEGAL_CLI_CLSPV_FLAGS_H_
