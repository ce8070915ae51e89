#ifndef SPVLEGAL_PASSES_BLAME_TWINS_H_
#define SPVLEGAL_PASSES_BLAME_TWINS_H_

#include <cstddef>

#include "passes/blame/evidence.h"

namespace spvlegal::blame {

// Shows that the instruction of that number in `out`, which breaks `rule`, was only carried along: returns what has
// the same opcode, types, constants and decorations in `in`. For a decoration that is its target, and for an execution
// mode the function. Null if there is nothing like it, or if it is of a sort that the passes answer for.
const Inst* FindTwin(const Side& in, const Side& out, size_t instruction, const Rule& rule);

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_PASSES_BLAME_TWINS_H_
