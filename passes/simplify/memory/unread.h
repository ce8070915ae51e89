#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_UNREAD_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_UNREAD_H_

#include "core/ir/module.h"

namespace spvlegal {

// Removes the stores to local and Private memory that nothing reads: to a variable that is only written, and to a
// member that no value or pointer of its struct type is ever read at. What they stored is left for dead-code.
//
// Needs: no pointer casts.
bool RemoveUnreadStores(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_UNREAD_H_
