#ifndef SPVLEGAL_CORE_PASS_FINGERPRINT_H_
#define SPVLEGAL_CORE_PASS_FINGERPRINT_H_

#include <cstddef>
#include <cstdint>

#include "core/ir/module.h"

namespace spvlegal {

// Hashes that tell, within one run, whether a step has changed something.
struct Fingerprint {
  uint64_t interned = 0;  // Of the first so many types and constants.
  uint64_t code = 0;      // Of all that is not interned.
};

Fingerprint FingerprintOf(const Module& module, size_t interned_count);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_PASS_FINGERPRINT_H_
