#ifndef SPVLEGAL_CORE_ANALYSIS_CALL_GRAPH_H_
#define SPVLEGAL_CORE_ANALYSIS_CALL_GRAPH_H_

#include <span>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// Who calls whom. A snapshot.
class CallGraph {
 public:
  explicit CallGraph(const Module& module);

  std::span<Inst* const> CallsIn(const Function* function) const { return NodeOf(function).calls; }
  std::span<Inst* const> CallsTo(const Function* function) const { return NodeOf(function).callers; }
  // The functions that an entry point reaches, each after those it calls.
  std::span<Function* const> callees_first() const { return callees_first_; }
  // Calls to a function that is already running.
  std::span<Inst* const> recursive_calls() const { return recursive_calls_; }
  // The call that leads to a function on one path from an entry point. Null for an entry point and for dead code.
  Inst* ReachedBy(const Function* function) const { return NodeOf(function).reached_by; }
  // `root` and all that it reaches.
  std::vector<Function*> CallTree(Function* root) const;

 private:
  struct Node {
    std::vector<Inst*> calls;
    std::vector<Inst*> callers;
    Inst* reached_by = nullptr;
    bool seen = false;
    bool running = false;
  };

  const Node& NodeOf(const Function* function) const { return nodes_[positions_.Get(function)]; }
  void Search(Function* root);

  InstMap<uint32_t> positions_;
  std::vector<Node> nodes_;  // The first stands for functions made since.
  std::vector<Function*> callees_first_;
  std::vector<Inst*> recursive_calls_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_CALL_GRAPH_H_
