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

// If the analysis let a root of one entry point reach the code of another, has `analyze` do it again, with a number
// from 1 for the group of each entry point.
void SeparateEntries(PointsTo& points_to, const std::function<void(std::span<const uint32_t>)>& analyze);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_ENTRY_ROOTS_H_
