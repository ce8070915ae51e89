#ifndef SPVLEGAL_CORE_DIAGNOSTICS_SOURCE_FILES_H_
#define SPVLEGAL_CORE_DIAGNOSTICS_SOURCE_FILES_H_

#include <span>
#include <string>

#include "core/diagnostics/report.h"

namespace spvlegal {

// Fills in the source lines that the module does not embed from the files that it names.
//
// A module can name any file, and messages end up in build logs. So only source files are read, and only those that
// lie, once links are resolved, in no hidden folder below the working directory or one of `roots`.
void ReadSourceLines(std::span<Finding> findings, std::span<const std::string> roots);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_DIAGNOSTICS_SOURCE_FILES_H_
