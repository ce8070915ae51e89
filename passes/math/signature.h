// Finds and type-checks the instructions of OpenCL.std.
#ifndef SPVLEGAL_PASSES_MATH_SIGNATURE_H_
#define SPVLEGAL_PASSES_MATH_SIGNATURE_H_

#include <optional>
#include <string_view>
#include <vector>

#include "core/pass/pass_context.h"
#include "passes/math/routines/value.h"

namespace spvlegal::math {

std::vector<Inst*> OpenClInstructions(const Module& module);

// A signature has a letter for the result, then one for each operand:
//   f  floats                      s  one float
//   i  integers                    a  floats or integers, as the result
//   n  integers, taken as 32-bit   h  integers of half the width
//   m  integers of any width       v  like a, with any number of lanes
//   p  a pointer                   o  one integer of any width
//   #  a literal                   -  void
// f, s, i, a and v agree in width. Where the letter says "floats" or "integers", the lanes agree too, but an operand
// may be a scalar, which then fills the lanes.
//
// Returns the operands that are no literals, or reports an error. The emitter must stand before `inst`.
std::optional<std::vector<Val>> ReadArguments(PassContext& context, Emitter& emitter, const Inst* inst,
                                              std::string_view signature);

void ReportIllTyped(PassContext& context, const Inst* inst);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_SIGNATURE_H_
