// Makes libFuzzer use MutateInstructions for most of its mutations.
#include <cstddef>
#include <cstring>

#include "testing/fuzz/mutator.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  if (size < 4 || seed % 5 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::vector<uint32_t> words(size / 4);
  std::memcpy(words.data(), data, words.size() * 4);
  if (!spvlegal::test::MutateInstructions(words, seed) || words.size() * 4 > max_size) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  std::memcpy(data, words.data(), words.size() * 4);
  return words.size() * 4;
}
// NOLINTEND(readability-identifier-naming)
