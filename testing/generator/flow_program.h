#ifndef SPVLEGAL_TESTING_GENERATOR_FLOW_PROGRAM_H_
#define SPVLEGAL_TESTING_GENERATOR_FLOW_PROGRAM_H_

#include <cstdint>

#include "testing/generator/program.h"

namespace spvlegal::test {

// Random control-flow graphs, with phis, values and pointers from dominating blocks, calls, aborts, and barriers and
// subgroup operations where all invocations must meet. An interpreter of the graphs gives the result.
Program FlowProgram(uint32_t seed);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_FLOW_PROGRAM_H_
