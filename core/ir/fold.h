#ifndef SPVLEGAL_CORE_IR_FOLD_H_
#define SPVLEGAL_CORE_IR_FOLD_H_

#include <cstdint>
#include <optional>

#include "core/ir/inst.h"

namespace spvlegal {

// Whether Evaluate knows the opcode.
bool CanEvaluate(spv::Op op);

// An operation on scalar integers of `width` bits, or on bools, given as ConstantBits gives them. The caller drops the
// bits above the result's width. None where SPIR-V leaves the result undefined.
std::optional<uint64_t> Evaluate(spv::Op op, uint64_t a, uint64_t b, uint32_t width);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_FOLD_H_
