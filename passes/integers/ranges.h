#ifndef SPVLEGAL_PASSES_INTEGERS_RANGES_H_
#define SPVLEGAL_PASSES_INTEGERS_RANGES_H_

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "core/analysis/control_flow.h"
#include "core/pass/pass_context.h"
#include "passes/integers/interval.h"

namespace spvlegal {

// The values that each integer can have, through phis, parameters and results; one interval covers all lanes.
// Starts from empty intervals and grows them, in coarse steps at a cycle. The conditions of branches bound the values
// behind them, which is what keeps a loop counter small. A snapshot.
class Ranges {
 public:
  explicit Ranges(PassContext& context);

  // Of a function: of its result.
  Interval Of(const Inst* value) const;
  // For a use in `block`.
  Interval At(const Inst* value, const Block* block) const { return OnEdge(value, block, nullptr); }

 private:
  // `value relation other` holds on the edge.
  struct Fact {
    spv::Op relation;
    const Inst* other;
    const Block* from;
    const Block* to;
    bool is_only_edge;
  };
  struct Source {
    const Inst* value;
    const Block* block;
  };
  struct Node {
    Interval interval = Interval::Empty();
    std::vector<Fact> facts;
    std::vector<Source> sources;       // The arguments of a parameter, or the returned values of a function.
    std::vector<const Inst*> bounded;  // The values with a fact about this one.
    uint32_t evaluations = 0;
    uint32_t changes = 0;
    bool is_queued = false;
  };

  void AddFunction(Function* function, const ControlFlow& flow);
  void AddNode(const Inst* value);
  void AddSource(const Inst* target, const Inst* source, const Block* block);
  void AddFacts(const Inst* condition, bool holds, const Fact& edge, uint32_t depth);
  Node* NodeOf(const Inst* value) { return positions_.Get(value) != 0 ? &nodes_[positions_.Get(value)] : nullptr; }
  void Enqueue(const Inst* value);
  void EnqueueUsers(const Inst* value);
  void Update(uint32_t position);

  bool Dominates(const Block* a, const Block* b) const;
  bool Holds(const Fact& fact, const Block* from, const Block* to) const;
  Interval OnEdge(const Inst* value, const Block* from, const Block* to) const;
  Interval Unsigned(const Inst* value, const Block* block) const;
  Interval Evaluate(const Inst* value) const;
  Interval EvaluateGlsl(const Inst* value) const;
  Interval EvaluatePhi(const Inst* phi) const;
  const Inst* CountsUpTo(const Inst* phi, uint32_t entry) const;

  const Uses& uses_;
  InstMap<uint32_t> positions_;  // Of a value in `nodes_`, or 0; definitions come before uses.
  std::vector<Node> nodes_;
  std::vector<const Inst*> values_ = {nullptr};
  InstMap<const ControlFlow*> flows_;
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> queue_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_RANGES_H_
