#include "core/analysis/uses.h"

#include <numeric>

namespace spvlegal {

Uses::Uses(const Module& module) : starts_(module.inst_count() + 2) {
  const auto for_each_use = [&](auto visit) {
    module.ForEachInst([&](Inst* user) {
      for (const Operand& operand : user->operands()) {
        if (operand.is_id()) visit(operand.id()->index(), user);
      }
    });
  };
  for_each_use([&](uint32_t value, Inst*) { ++starts_[value + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  users_.resize(starts_.back());
  for_each_use([&](uint32_t value, Inst* user) { users_[starts_[value + 1]++] = user; });
  starts_.pop_back();
}

}  // namespace spvlegal
