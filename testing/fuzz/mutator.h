#ifndef SPVLEGAL_TESTING_FUZZ_MUTATOR_H_
#define SPVLEGAL_TESTING_FUZZ_MUTATOR_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spvlegal::test {

// Changes, copies, moves or removes a few whole instructions or operands. Changing bytes blindly seldom gets a module
// past the reader. Returns false if `words` do not divide into instructions.
bool MutateInstructions(std::vector<uint32_t>& words, uint32_t seed);

// An input may be two modules to link, one after the other. Gives the byte where the second starts, or else the size.
size_t FindSecondModule(std::span<const uint8_t> input);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_FUZZ_MUTATOR_H_
