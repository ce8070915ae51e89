#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_HOST_DATA_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_HOST_DATA_H_

#include "core/analysis/direct_pointers.h"
#include "core/pass/pass_context.h"
#include "passes/pointers/analysis/fact.h"
#include "passes/pointers/analysis/roots.h"

namespace spvlegal {

// Which memory may hold what the host, or an earlier dispatch, put there.

// A program-scope variable that the module leaves for the host to fill.
bool IsFilledByHost(const Inst* variable);

// `set` has the roots of the pointer, unless it is direct.
bool MayReadHostData(Inst* pointer, RootSet set, Roots& roots, const DirectPointers& direct);

// Returns whether some program-scope variable was not known to be written.
bool NoteWrite(const Inst* store, RootSet set, Roots& roots);

// The address of a program-scope variable means something only to the dispatch that took it, so it must not be left in
// device memory.
void CheckStoredAddress(PassContext& context, const Inst* store, RootSet place, const Fact& value, Roots& roots);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_HOST_DATA_H_
