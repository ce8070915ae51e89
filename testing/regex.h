#ifndef SPVLEGAL_TESTING_REGEX_H_
#define SPVLEGAL_TESTING_REGEX_H_

#include <string_view>

namespace spvlegal::test {

// Counts the matches of a Perl-compatible pattern that do not overlap; ^ and $ match at every line. (std::regex has no
// `(?s)` and overflows the stack on a long listing.) Throws std::runtime_error on a bad pattern.
size_t CountMatches(std::string_view pattern, std::string_view text);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_REGEX_H_
