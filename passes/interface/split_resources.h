#ifndef SPVLEGAL_PASSES_INTERFACE_SPLIT_RESOURCES_H_
#define SPVLEGAL_PASSES_INTERFACE_SPLIT_RESOURCES_H_

#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no dead code. Pointers must be made legal afterwards.
// Establishes: no Uniform or UniformConstant variable is a struct of resources. Each resource in one, at any depth and
// in each element of an array of structs, is a variable of its own, at consecutive bindings from the struct's. An array
// of handles stays one descriptor array. Plain data among them forms one uniform buffer, which takes the first binding
// and keeps its offsets. Where constant indices do not lead to a member, code sees a private copy of the struct.
bool SplitResources(PassContext& context);

// The variables that it would split.
std::vector<Inst*> FindStructsOfResources(const Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_SPLIT_RESOURCES_H_
