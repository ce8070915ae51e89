// How the parts of the verifier report a broken rule. Verify() catches it and adds the place.
#ifndef SPVLEGAL_CORE_VERIFY_VIOLATION_H_
#define SPVLEGAL_CORE_VERIFY_VIOLATION_H_

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/ir/inst.h"

namespace spvlegal::verify {

class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void Fail(const char* message);
// "<what> has type <actual>, but must be <wanted>".
[[noreturn]] void FailType(std::string_view what, const Inst* actual, std::string_view wanted);

inline void Require(bool condition, const char* message) {
  if (!condition) Fail(message);
}

// A short spelling for messages, such as `vec3<f32>`. Safe on ill-formed types.
std::string TypeName(const Inst* type);

}  // namespace spvlegal::verify

#endif  // SPVLEGAL_CORE_VERIFY_VIOLATION_H_
