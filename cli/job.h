#ifndef SPVLEGAL_CLI_JOB_H_
#define SPVLEGAL_CLI_JOB_H_

#include <string>
#include <vector>

#include "api/spvlegal.hpp"
#include "cli/command_line.h"

namespace spvlegal::cli {

struct JobResult {
  api::Status status = api::Status::kDone;
  api::Diagnostics diagnostics;
};

// Makes one module from files, with the options of `line`, and writes it. Throws nothing but std::bad_alloc.
JobResult RunJob(const CommandLine& line, const std::vector<std::string>& inputs, const std::string& output,
                 const api::Trace& trace);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_JOB_H_
