#ifndef SPVLEGAL_CORE_TRANSFORM_BRANCHES_H_
#define SPVLEGAL_CORE_TRANSFORM_BRANCHES_H_

#include <cstdint>

#include "core/ir/module.h"

namespace spvlegal {

// Where a conditional branch or a switch leads for that value of its selector.
Block* TakenTarget(const Inst* branch, uint64_t selector);

// Makes it an OpBranch there, without a selection merge. What can no longer be reached stays, for dead-code.
void FoldBranch(Module& module, Inst* branch, uint64_t selector);

// What a phi takes from one of its predecessors.
Inst* IncomingFrom(const Inst* phi, const Block* predecessor);

// Takes the entries for `predecessor` out of the phis of `block`.
void ForgetPredecessor(const Block* block, const Block* predecessor);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_BRANCHES_H_
