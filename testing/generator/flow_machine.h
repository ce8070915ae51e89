#ifndef SPVLEGAL_TESTING_GENERATOR_FLOW_MACHINE_H_
#define SPVLEGAL_TESTING_GENERATOR_FLOW_MACHINE_H_

#include "testing/generator/program.h"

namespace spvlegal::test {

// Runs a legalized FlowProgram without a driver. That is much faster, and tells a driver's faults from ours, but
// sees nothing of reconvergence. Throws std::runtime_error on an instruction that such programs do not have, and
// if not all invocations come to a barrier.
void RunFlowModule(const Words& module, Words& buffer);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_FLOW_MACHINE_H_
