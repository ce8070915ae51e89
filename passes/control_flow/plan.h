#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_PLAN_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_PLAN_H_

#include <cstdint>
#include <vector>

#include "passes/control_flow/placement.h"

namespace spvlegal {

struct Statement;
// Running off its end leads to where the statement around it goes on.
using Sequence = std::vector<Statement>;

struct Arm {
  Node target = kNoNode;  // The successor, or the guarded node, that the arm is for.
  Sequence body;
  bool falls_through = false;  // Into the next arm of a switch.
};

// A function as nested statements and jumps out of them.
struct Statement {
  enum class Kind : uint8_t {
    kCode,    // The code of `node`, without its branch.
    kJump,    // To `node`: the `next` of an enclosing breakable statement, an iteration, or a guarded arm.
    kIf,      // The conditional branch of `node`.
    kSwitch,  // The switch of `node`. Breakable, like all below.
    kLoop,    // The loop `node`. The one arm is the body, and its target is where `continue` leads.
    kScope,   // One arm that runs once.
    kGuards,  // Arms side by side. The first runs, and then each later one that was jumped to.
  };

  Kind kind;
  Node node = kNoNode;
  Node next = kNoNode;  // What runs afterwards.
  std::vector<Arm> arms = {};
};

// The nesting of the result is bounded by a constant, so code may recurse over it.
Sequence PlanStatements(const Placement& placement);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_PLAN_H_
