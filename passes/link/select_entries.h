#ifndef SPVLEGAL_PASSES_LINK_SELECT_ENTRIES_H_
#define SPVLEGAL_PASSES_LINK_SELECT_ENTRIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: the module has the entry points that --entry names, or all without that flag. There is at least one,
// each has a body, and no two of one stage share a name.
// Entry points that share a function have only the fragment modes and workgroup sizes that suit their own stage.
bool SelectEntries(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_SELECT_ENTRIES_H_
