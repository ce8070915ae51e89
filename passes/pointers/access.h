#ifndef SPVLEGAL_PASSES_POINTERS_ACCESS_H_
#define SPVLEGAL_PASSES_POINTERS_ACCESS_H_

#include <cstdint>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/query.h"
#include "passes/pointers/offset.h"

namespace spvlegal {

enum class AccessKind : uint8_t {
  kLoad,
  kStore,
  kAtomic,
  kLength,  // OpArrayLength.
  kBytes,   // Ours: the size of a storage buffer as it is bound.
  kOther,   // Any other instruction that takes a pointer, and needs one of exactly its type.
};

// An instruction that reaches into one known root. Its pointer operand is left to be filled in.
struct Access {
  Inst* inst = nullptr;
  uint32_t operand = 0;
  AccessKind kind = AccessKind::kLoad;
  bool non_uniform = false;
  // Of a local root: it is reached from another function than its own.
  bool is_remote = false;
  Shape shape;
  Offset offset;
  Inst* slot = nullptr;
  PathId path = kLostPath;
  // No other root was possible.
  bool is_certain = true;
  // In device memory, in place of the offset.
  Inst* address = nullptr;
};

// A number or a vector of them: what an access can be bitcast to and from.
inline bool IsNumeric(const Inst* type) {
  const Inst* scalar = IsVector(type) ? ElementType(type) : type;
  return IsInt(scalar) || IsFloat(scalar);
}

// A cooperative matrix needs only an array of the pointer's type, which a second view of a buffer can be.
inline bool TakesAnyArray(const Access& access) {
  const spv::Op op = access.inst->op();
  return (op == spv::OpCooperativeMatrixLoadKHR || op == spv::OpCooperativeMatrixStoreKHR) &&
         IsNumeric(access.shape.type) && Lanes(access.shape.type) != 3;
}

// By root.
using Accesses = std::vector<std::vector<Access>>;

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ACCESS_H_
