#ifndef SPVLEGAL_PASSES_INTEGERS_COMPARED_PRODUCTS_H_
#define SPVLEGAL_PASSES_INTEGERS_COMPARED_PRODUCTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// NVIDIA's compiler takes a comparison of `ulong(a) * ulong(b)` for a test for overflow, and then fails. Such a product
// becomes an OpUMulExtended.
bool WidenComparedProducts(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_COMPARED_PRODUCTS_H_
