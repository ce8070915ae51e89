// The instructions that ask something of a pointer without going through it.
#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_OPERATIONS_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_OPERATIONS_H_

#include "passes/pointers/analysis/points_to.h"
#include "passes/pointers/resolve/representation.h"

namespace spvlegal {

struct OperationTools {
  PassContext& context;
  PointsTo& points_to;
  Representation& representation;
  Builder& b;
};

// Comparisons, differences, and conversions to data.
bool IsPointerOperation(spv::Op op);
Inst* LowerPointerOperation(const OperationTools& tools, const Inst* inst, const Pointer& first, const Pointer& second);

// OpGenericCastToPtrExplicit: the pointer, or null if its root is in another storage class.
Pointer CastToStorage(const OperationTools& tools, const Inst* cast, Pointer pointer);

// The address that an integer of any width, or other data of the same size, stands for.
Inst* ToAddress(Builder& b, Inst* address_type, Inst* data);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_OPERATIONS_H_
