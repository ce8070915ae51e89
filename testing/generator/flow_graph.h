#ifndef SPVLEGAL_TESTING_GENERATOR_FLOW_GRAPH_H_
#define SPVLEGAL_TESTING_GENERATOR_FLOW_GRAPH_H_

#include <cstdint>
#include <vector>

#include "testing/generator/program.h"

namespace spvlegal::test {

inline constexpr uint32_t kNone = 0xFFFFFFFF;

// A block, as far as control flow goes.
struct FlowNode {
  enum class Exit : uint8_t {
    kReturn,
    kAbort,
    kBranch,
    kConditional,
    kSwitch,  // The first target is the default.
    kRounds,  // To the first target on every other visit, so all invocations agree.
  };

  Exit exit = Exit::kReturn;
  std::vector<uint32_t> targets;
  uint32_t merge = kNone;
  uint32_t continue_target = kNone;
  bool is_meeting = false;  // All invocations of the workgroup have to run it together.
  bool exchanges = true;    // At a meeting: each invocation takes a value from the next.
};

// The first node is the entry, and nothing branches to it.
using FlowGraph = std::vector<FlowNode>;

// Either arbitrary, or nested statements whose merges are right, missing or wrong, perhaps with gotos.
FlowGraph RandomGraph(Random& random, bool may_abort);

// Regions without returns, one after the other and in uniform loops, with a meeting after each. Where invocations may
// abort, a meeting is a barrier alone.
FlowGraph RandomGraphWithMeetings(Random& random, bool may_abort);

// Means something only where the merges are valid.
bool ContinuesOutOfTwoSwitches(const FlowGraph& graph);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_FLOW_GRAPH_H_
