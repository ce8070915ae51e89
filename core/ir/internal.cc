#include "core/ir/internal.h"

#include "core/grammar/grammar.h"

namespace spvlegal {

std::string_view OpcodeName(spv::Op op) {
  if (op == kOpAbort) return "Abort";
  if (op == kOpDeferredError) return "DeferredError";
  if (op == kOpRefusedCall) return "RefusedCall";
  if (op == kOpHeapCast) return "HeapCast";
  return grammar::OpName(op);
}

}  // namespace spvlegal
