#ifndef SPVLEGAL_PASSES_INTERFACE_WRITE_ORDER_H_
#define SPVLEGAL_PASSES_INTERFACE_WRITE_ORDER_H_

#include <functional>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Visits each instruction that some path, through calls too, reaches after one for which `writes` holds.
void ForEachAfterWrite(PassContext& context, const std::function<bool(const Inst*)>& writes,
                       const std::function<void(const Inst*)>& visit);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_WRITE_ORDER_H_
