// A program of its own, since it replaces operator new.
#include <gtest/gtest.h>

#include <cstdlib>
#include <new>
#include <string>
#include <vector>

#include "api/spvlegal.h"
#include "testing/files.h"

namespace {

// The allocation at which this reaches 0 fails.
thread_local int64_t countdown = 0;

struct Outcome {
  bool ran_out = false;
  int status = 0;
  std::vector<uint32_t> words;
};

Outcome LegalizeFailingAt(const std::string& module, int64_t allocation) {
  const spvlegal_input input = {"in.spv", module.data(), module.size()};
  // SPIRV-Tools may be built without exceptions, and then leaks what it holds.
  const spvlegal_option option = {"no-validate", nullptr};
  countdown = allocation;
  spvlegal_result* result = spvlegal_legalize(&input, 1, &option, 1);
  spvlegal_result_text(result, SPVLEGAL_DIAGNOSTICS_TEXT);
  Outcome outcome = {.ran_out = countdown <= 0, .status = spvlegal_result_status(result)};
  countdown = 0;
  size_t count = 0;
  const uint32_t* words = spvlegal_result_words(result, &count);
  outcome.words.assign(words, words + count);
  spvlegal_result_free(result);
  return outcome;
}

TEST(CApi, TurnsEachFailedAllocationIntoAStatus) {
  for (const char* path : {"opencl/saxpy/clang22-O2.spv", "opencl/error_recursion/llvm-spirv15-O2-g.spv"}) {
    const std::string module = spvlegal::test::ReadFile(std::string("testdata/corpus/") + path);
    const Outcome expected = LegalizeFailingAt(module, INT64_MAX);
    int64_t allocation = 1;
    for (Outcome outcome; (outcome = LegalizeFailingAt(module, allocation)).ran_out; ++allocation) {
      ASSERT_EQ(outcome.words, outcome.status == SPVLEGAL_DONE ? expected.words : std::vector<uint32_t>());
    }
    EXPECT_GT(allocation, 100) << path;
  }
}

}  // namespace

void* operator new(size_t size) {
  void* memory = --countdown == 0 ? nullptr : std::malloc(size);
  if (!memory) throw std::bad_alloc();
  return memory;
}

// What std::stable_sort asks for. A sanitizer's own would not match the operator delete below.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
