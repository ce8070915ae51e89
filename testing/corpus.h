// Reads testdata/corpus, which the calling test must list as `data`: //testdata:corpus.
#ifndef SPVLEGAL_TESTING_CORPUS_H_
#define SPVLEGAL_TESTING_CORPUS_H_

#include <filesystem>
#include <vector>

#include "testing/case.h"

namespace spvlegal::test {

// One case for each input, named like "opencl/saxpy/clang22-O2", in the order of those names.
std::vector<Case> LoadCorpus(const std::filesystem::path& root = "testdata/corpus");

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_CORPUS_H_
