#ifndef SPVLEGAL_PASSES_REFERENCES_TEXEL_POINTERS_H_
#define SPVLEGAL_PASSES_REFERENCES_TEXEL_POINTERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// OpImageTexelPointer takes a pointer to its image. Where that may be a copy's rather than the descriptor's, this
// gives it the loaded image instead, so that the copy is only read. The pointer stage puts a pointer back.
bool LoadTexelImages(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_TEXEL_POINTERS_H_
