#ifndef SPVLEGAL_PASSES_REFERENCES_RAY_QUERIES_H_
#define SPVLEGAL_PASSES_REFERENCES_RAY_QUERIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Vulkan cannot load or store a ray query, and in HLSL a copy of one refers to the original. In a module that copies
// one, each place for a query holds a pointer instead, at first to a query of its own.
//
// Needs: FlattenReferences.
bool ReferToRayQueries(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_RAY_QUERIES_H_
