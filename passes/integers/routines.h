#ifndef SPVLEGAL_PASSES_INTEGERS_ROUTINES_H_
#define SPVLEGAL_PASSES_INTEGERS_ROUTINES_H_

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "passes/integers/limbs.h"

namespace spvlegal {

// The operations on limbs that can be too long to repeat. Each becomes one function for each width, unless its
// operands allow a short form.
class Routines {
 public:
  explicit Routines(Limbs& limbs) : limbs_(limbs), module_(limbs.words().builder().module()) {}

  // OpUDiv, OpUMod, OpSDiv, OpSRem or OpSMod; exact for negative operands too.
  Number Divide(spv::Op op, const Number& a, const Number& b);
  // Rounds once, as the device rounds a 32-bit integer.
  Inst* ToFloat(Inst* type, const Number& a, bool is_signed);
  Number FromFloat(uint32_t width, Inst* value, bool is_signed);
  // OpGroupNonUniformIAdd, IMul, or a minimum or maximum. `cluster` is null for the whole subgroup.
  Number Scan(spv::Op op, spv::GroupOperation operation, Inst* cluster, const Number& a);

 private:
  using Body = std::function<Inst*(Limbs&, std::span<Inst* const>)>;

  Inst* Call(const std::string& name, Inst* result_type, const std::vector<Inst*>& arguments, const Body& body);
  Number DivideUnsigned(bool remainder, const Number& a, const Number& b);
  Inst* UnsignedToFloat(Inst* type, const Number& a, bool to_odd);

  Limbs& limbs_;
  Module& module_;
  std::map<std::string, Function*> functions_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_ROUTINES_H_
