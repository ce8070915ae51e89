#ifndef SPVLEGAL_PASSES_INTERFACE_ENTRY_USES_H_
#define SPVLEGAL_PASSES_INTERFACE_ENTRY_USES_H_

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// For each function, the functions and global variables that its code names.
InstMap<std::vector<Inst*>> FindMentions(const Module& module);

// Which entry points have code that names a global variable. It reads the code when it is first asked.
class EntryUses {
 public:
  explicit EntryUses(const Module& module) : module_(module) {}

  bool IsIdle(const EntryPoint& entry, const Inst* variable);
  // It is idle there, but another entry point uses it.
  bool IsBorrowed(const EntryPoint& entry, const Inst* variable);
  // Some entry point uses it, but none of that stage.
  bool IsOfOtherStages(spv::ExecutionModel model, const Inst* variable);

 private:
  void Survey();

  const Module& module_;
  bool is_surveyed_ = false;
  std::unordered_set<uint64_t> uses_;  // Pairs of an entry point's function and a variable.
  std::unordered_map<const Inst*, std::vector<spv::ExecutionModel>> stages_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_ENTRY_USES_H_
