#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_ENTRY_ROOTS_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_ENTRY_ROOTS_H_

#include <vector>

#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {

// Which roots belong to which entry point. Only before the code is rewritten.

// An entry point's instance, and all that it calls.
std::vector<const Instance*> InstanceTree(const Instance* entry);

// The global variables that the code of these instances names, in ascending order.
std::vector<RootId> NamedRoots(PointsTo& points_to, std::span<const Instance* const> instances);

// Whether some entry point has a pointer that may lead to a global variable which only others name.
bool MixesEntries(PointsTo& points_to);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_ENTRY_ROOTS_H_
