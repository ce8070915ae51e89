#ifndef SPVLEGAL_TESTING_FUZZ_MUTATOR_H_
#define SPVLEGAL_TESTING_FUZZ_MUTATOR_H_

#include <cstdint>
#include <vector>

namespace spvlegal::test {

// Changes, copies, moves or removes a few whole instructions or operands. Changing bytes blindly seldom gets a module
// past the reader. Returns false if `words` do not divide into instructions.
bool MutateInstructions(std::vector<uint32_t>& words, uint32_t seed);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_FUZZ_MUTATOR_H_
