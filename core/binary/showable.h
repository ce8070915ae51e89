#ifndef SPVLEGAL_CORE_BINARY_SHOWABLE_H_
#define SPVLEGAL_CORE_BINARY_SHOWABLE_H_

#include <cstdint>
#include <unordered_map>

#include "core/ir/module.h"

namespace spvlegal {

// Tells which values DebugInfo can name: those that mean what the source meant, and whose use needs no capability that
// the code does not.
class Showable {
 public:
  // `ids` has what was written so far.
  Showable(Module& module, const InstMap<uint32_t>& ids) : module_(module), ids_(ids) {}

  // Whether the types differ at most in names, layout and signedness.
  bool SameShape(const Inst* a, const Inst* b);
  // Numbers and composites of them, at widths that the module may compute with.
  bool IsData(const Inst* type);
  // The module's own constant for a scalar or a vector, or a specialization constant that is in use. Else null.
  Inst* Constant(Inst* value);

 private:
  Inst* Scalar(const Inst* value);

  Module& module_;
  const InstMap<uint32_t>& ids_;
  std::unordered_map<uint64_t, bool> same_shapes_;
  std::unordered_map<const Inst*, bool> is_data_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_SHOWABLE_H_
