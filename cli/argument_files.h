#ifndef SPVLEGAL_CLI_ARGUMENT_FILES_H_
#define SPVLEGAL_CLI_ARGUMENT_FILES_H_

#include <string>
#include <vector>

namespace spvlegal::cli {

// Replaces each "@file" by the arguments in that file, which are split and quoted as in a shell. Throws UsageError.
std::vector<std::string> ExpandArgumentFiles(const std::vector<std::string>& arguments);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_ARGUMENT_FILES_H_
