#ifndef SPVLEGAL_TESTING_GENERATOR_POINTER_PROGRAM_H_
#define SPVLEGAL_TESTING_GENERATOR_POINTER_PROGRAM_H_

#include <cstdint>

#include "testing/generator/program.h"

namespace spvlegal::test {

// Random work with pointers into buffers and Private, Workgroup and Function variables: casts, arithmetic, phis,
// selects, null, comparison, pointers in memory and through calls, and narrow and unaligned accesses. Pointer types
// are either all Generic, as rust-gpu writes them, or have real classes. A model of memory as bytes gives the result.
Program PointerProgram(uint32_t seed);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_POINTER_PROGRAM_H_
