#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_LIBRARY_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_LIBRARY_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: no call to an import is left that names a function of OpenCL C's library, or an instruction as
// __spirv_Name. Each is replaced by instructions of the OpenCL flavour. Other imports stay.
bool TranslateLibraryCalls(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_LIBRARY_H_
