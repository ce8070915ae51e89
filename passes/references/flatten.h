#ifndef SPVLEGAL_PASSES_REFERENCES_FLATTEN_H_
#define SPVLEGAL_PASSES_REFERENCES_FLATTEN_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Takes apart the values that hold pointers or handles, such as slices and structs of textures.
//
// Needs: no dead code, no addresses in constants.
// Establishes: no value is an aggregate that holds one, but for a function's result. That is a flat struct, built
// right before each return and taken apart right after each call. A sampled image that does not go straight to its
// use travels as an image and a sampler.
bool FlattenReferences(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_FLATTEN_H_
