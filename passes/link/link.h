#ifndef SPVLEGAL_PASSES_LINK_LINK_H_
#define SPVLEGAL_PASSES_LINK_LINK_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: every use of an imported function or variable that some input exports is a use of the export, and one
// copy of each LinkOnceODR symbol stands for all. Types may differ in names, layout, signedness and pointer types.
// Imports of one variable that needs no export become one.
// Push-constant blocks with one layout become one, unless both they and their types have different names.
// Two exports of one name, and types that differ in more, are errors. Other imports stay for later passes.
bool Link(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_LINK_H_
