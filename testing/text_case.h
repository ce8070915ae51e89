// Reads the text cases of testdata/passes. testdata/README.md has the format.
#ifndef SPVLEGAL_TESTING_TEXT_CASE_H_
#define SPVLEGAL_TESTING_TEXT_CASE_H_

#include <string_view>
#include <vector>

#include "testing/case.h"

namespace spvlegal::test {

// `common` defines further fragments that `text` may use. Throws std::runtime_error, naming the line, on a bad
// directive and on a case that checks nothing.
std::vector<Case> ParseTextCases(std::string_view text, std::string_view common = "");

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_TEXT_CASE_H_
