#ifndef SPVLEGAL_CLI_BATCH_H_
#define SPVLEGAL_CLI_BATCH_H_

#include "api/spvlegal.hpp"
#include "cli/command_line.h"
#include "cli/console.h"

namespace spvlegal::cli {

// Legalizes each input alone, on threads, into the output folder. Reports in the order of the inputs, whatever the
// number of threads, and returns the worst status. Throws UsageError if two outputs would have one name.
api::Status RunBatch(const CommandLine& line, Console& console);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_BATCH_H_
