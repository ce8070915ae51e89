#ifndef SPVLEGAL_CORE_ANALYSIS_USES_H_
#define SPVLEGAL_CORE_ANALYSIS_USES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// The code that has each value as an operand, once per operand and in the module's order. A snapshot.
class Uses {
 public:
  explicit Uses(const Module& module);

  std::span<Inst* const> operator[](const Inst* value) const {
    if (value->index() + 1 >= starts_.size()) return {};
    return std::span(users_).subspan(starts_[value->index()], starts_[value->index() + 1] - starts_[value->index()]);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<Inst*> users_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_USES_H_
