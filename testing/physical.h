#ifndef SPVLEGAL_TESTING_PHYSICAL_H_
#define SPVLEGAL_TESTING_PHYSICAL_H_

#include "testing/case.h"

namespace spvlegal::test {

// A case that runs a kernel with descriptors, made into one for `--addressing physical`. Each argument moves from the
// place that `--reflect` gives without the flag to the one that it gives with it.
Case WithAddresses(const Case& test);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_PHYSICAL_H_
