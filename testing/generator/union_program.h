#ifndef SPVLEGAL_TESTING_GENERATOR_UNION_PROGRAM_H_
#define SPVLEGAL_TESTING_GENERATOR_UNION_PROGRAM_H_

#include <cstdint>

#include "testing/generator/program.h"

namespace spvlegal::test {

// Random moves of unions, enums that are declared as their tag or their niche, and structs with long gaps: by load and
// store, by copy, as arguments and results, through phis and selects. Their addresses pass through calls, selects and
// memory. The program ends by reading every field that holds a value.
Program UnionProgram(uint32_t seed);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_UNION_PROGRAM_H_
