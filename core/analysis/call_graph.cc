#include "core/analysis/call_graph.h"

#include <utility>

#include "core/ir/query.h"

namespace spvlegal {

CallGraph::CallGraph(const Module& module) : nodes_(module.functions.size() + 1) {
  for (uint32_t i = 0; i < module.functions.size(); ++i) positions_[module.functions[i]] = i + 1;
  if (module.Mentions(spv::OpFunctionCall)) {
    module.ForEachInst([&](Inst* inst) {
      if (inst->op() != spv::OpFunctionCall || positions_.Get(Callee(inst)) == 0) return;
      nodes_[positions_.Get(inst->function())].calls.push_back(inst);
      nodes_[positions_.Get(Callee(inst))].callers.push_back(inst);
    });
  }
  for (const EntryPoint& entry : module.entry_points) {
    if (!NodeOf(entry.function).seen) Search(entry.function);
  }
}

void CallGraph::Search(Function* root) {
  std::vector<std::pair<Function*, size_t>> stack;
  const auto enter = [&](Function* function, Inst* call) {
    Node& node = nodes_[positions_.Get(function)];
    node.seen = node.running = true;
    node.reached_by = call;
    stack.emplace_back(function, 0);
  };
  enter(root, nullptr);
  while (!stack.empty()) {
    auto& [function, done] = stack.back();
    Node& node = nodes_[positions_.Get(function)];
    if (done == node.calls.size()) {
      node.running = false;
      callees_first_.push_back(function);
      stack.pop_back();
      continue;
    }
    Inst* call = node.calls[done++];
    if (NodeOf(Callee(call)).running) recursive_calls_.push_back(call);
    if (!NodeOf(Callee(call)).seen) enter(Callee(call), call);
  }
}

std::vector<Function*> CallGraph::CallTree(Function* root) const {
  std::vector<bool> seen(nodes_.size());
  std::vector<Function*> tree = {root};
  seen[positions_.Get(root)] = true;
  for (size_t done = 0; done < tree.size();) {
    for (const Inst* call : CallsIn(tree[done++])) {
      const uint32_t position = positions_.Get(Callee(call));
      if (!seen[position]) tree.push_back(Callee(call));
      seen[position] = true;
    }
  }
  return tree;
}

}  // namespace spvlegal
