#ifndef SPVLEGAL_PASSES_LINK_SHARED_VARIABLES_H_
#define SPVLEGAL_PASSES_LINK_SHARED_VARIABLES_H_

#include <span>
#include <utility>
#include <vector>

#include "core/pass/pass_context.h"
#include "passes/link/symbols.h"
#include "passes/link/type_matcher.h"

namespace spvlegal {

// Resources, stage variables and Workgroup memory do without one.
bool NeedsNoExport(const Module& module, const Inst* inst);

// Imports of one name that nothing exports are still one variable. Adds each to `resolved`, with the one that stays.
// Returns the imports of Workgroup memory whose types kept some of one name apart.
std::vector<const Symbol*> JoinImports(PassContext& context, std::span<const Symbol* const> imports,
                                       TypeMatcher& matcher, std::vector<std::pair<Inst*, Inst*>>& resolved);

// The host can bind one resource to two variables, but nothing can join Workgroup memory. So it is an error if one
// entry point uses two of these that have one name. Needs the calls to be resolved.
void CheckUnjoinedImports(PassContext& context, std::span<const Symbol* const> imports);

// What only a declaration says about the variable's place in the interface, or about who else sees it.
void CarryDecorations(Module& module, const Inst* from, Inst* to);

// Each input that reads the push constants declares the block anew, as from a shared header.
void MergePushConstants(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_SHARED_VARIABLES_H_
