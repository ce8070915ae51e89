// Makes libFuzzer use MutateInstructions for most of its mutations.
#include <cstddef>
#include <cstring>

#include "testing/fuzz/mutator.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  const size_t second = spvlegal::test::FindSecondModule({data, size});
  const bool takes_second = second < size && seed % 7 < 3;
  const size_t start = takes_second ? second : 0;
  const size_t end = takes_second ? size : second;
  if (end - start < 4 || seed % 5 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::vector<uint32_t> words((end - start) / 4);
  std::memcpy(words.data(), data + start, words.size() * 4);
  const bool is_mutated = spvlegal::test::MutateInstructions(words, seed);
  const size_t new_end = start + words.size() * 4;
  if (!is_mutated || new_end + size - end > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::memmove(data + new_end, data + end, size - end);
  std::memcpy(data + start, words.data(), words.size() * 4);
  return new_end + size - end;
}
// NOLINTEND(readability-identifier-naming)
