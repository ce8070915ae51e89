#ifndef SPVLEGAL_CORE_BINARY_READER_H_
#define SPVLEGAL_CORE_BINARY_READER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/module.h"

namespace spvlegal {

// Adds a whole binary in native byte order to `module`. Equal types and constants merge.
// Checks the encoding, not the meaning: operands match the grammar, ids are defined, blocks end in a terminator.
// Throws FatalError.
void ReadModule(std::span<const uint32_t> words, Module& module);

// A fault in one of several inputs.
class InputError : public FatalError {
 public:
  InputError(const FatalError& error, size_t input) : FatalError(error), input_(input) {}
  size_t input() const { return input_; }

 private:
  size_t input_;
};

// Reads only what the `wanted` entry points reach, through imports too, and every resource and stage variable. None
// wanted means all. The rest is only checked to be a sequence of instructions. Throws InputError.
void ReadLiveCode(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted, Module& module);

// The same, and returns for each input the node of each id: null for one that was not read. Throws FatalError.
std::vector<std::vector<Inst*>> ReadLiveCodeWithIds(std::span<const std::vector<uint32_t>> inputs,
                                                    std::span<const std::string> wanted, Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_READER_H_
