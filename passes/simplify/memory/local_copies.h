#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCAL_COPIES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCAL_COPIES_H_

#include <cstdint>
#include <vector>

#include "core/analysis/graph.h"
#include "core/ir/builder.h"
#include "core/ir/module.h"
#include "passes/simplify/memory/known_memory.h"
#include "passes/simplify/memory/load_origins.h"

namespace spvlegal {

// Front ends copy an array or a struct into a local to pass it by value, and a run-time index keeps that copy in
// memory. Where neither the copy nor its original changes afterwards, this makes the loads read the original. What
// becomes unused stays. Only for a legal module.
class CopyForwarder {
 public:
  explicit CopyForwarder(Module& module) : module_(module), b_(module), memory_(module) {}

  // Returns whether it changed anything.
  bool Run(const Function& function);

 private:
  struct Local {
    Inst* variable = nullptr;
    bool escapes = false;
    std::vector<Inst*> stores;
    std::vector<Inst*> loads;
  };

  void FindAccesses(const Function& function);
  Local& LocalOf(Inst* pointer) { return locals_[numbers_.Get(BaseOf(pointer))]; }
  uint64_t OrderOf(const Inst* access) const;
  bool StaysAsLoaded(const Inst* load);
  bool Forward(const Local& copy, const DominatorTree& dominators, LoadOrigins& origins);

  Module& module_;
  Builder b_;
  KnownMemory memory_;
  std::vector<Local> locals_;  // The first stands for all other memory.
  InstMap<uint32_t> numbers_;  // Of a variable, in locals_.
  InstMap<uint32_t> positions_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCAL_COPIES_H_
