#include "testing/generator/flow_program.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "testing/generator/flow_model.h"

namespace spvlegal::test {
namespace {

using Exit = FlowNode::Exit;

// Well below the number of iterations at which lavapipe gives up on a loop.
constexpr uint32_t kMaxSteps = 600;

std::vector<bool> ReachableWithout(const FlowGraph& graph, uint32_t avoided) {
  std::vector<bool> reached(graph.size());
  for (std::vector<uint32_t> work = {0}; !work.empty();) {
    const uint32_t node = work.back();
    work.pop_back();
    if (node == avoided || reached[node]) continue;
    reached[node] = true;
    work.insert(work.end(), graph[node].targets.begin(), graph[node].targets.end());
  }
  return reached;
}

FlowFunction FillWithCode(FlowGraph graph, uint32_t first_callee, uint32_t end_callee, Random& random) {
  const std::vector<bool> reachable = ReachableWithout(graph, kNone);
  std::vector<std::vector<uint32_t>> dominators(graph.size(), {kNone});
  for (uint32_t node = 0; node < graph.size(); ++node) {
    const std::vector<bool> reached = ReachableWithout(graph, node);
    for (uint32_t other = 0; other < graph.size(); ++other) {
      if (other != node && reachable[other] && !reached[other]) dominators[other].push_back(node);
    }
  }
  std::vector<FlowCode> code;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    const uint32_t changed = random.Below(kFlowRegisters - 1);
    const bool calls = first_callee < end_callee && random.Below(graph.size()) < 2;
    code.push_back({.changed = changed,
                    .read = (changed + 1 + random.Below(2)) % (kFlowRegisters - 1),
                    .factor = random.Word() | 1,
                    .dominator = random.Pick(dominators[node]),
                    .callee = calls ? first_callee + random.Below(end_callee - first_callee) : kNone,
                    .swaps = random.Percent(20),
                    .slot = 1 + random.Below(kFlowSlots - 1),
                    .slot_owner = random.Percent(25) ? random.Pick(dominators[node]) : kNone,
                    .threshold = 64 + random.Below(128),
                    .is_wide = random.Percent(25),
                    .is_reachable = reachable[node],
                    .is_bare = graph[node].exit == Exit::kReturn && random.Percent(60)});
  }
  return {std::move(graph), std::move(code)};
}

// One invocation. It stops at meetings, which only the first function has.
class Invocation {
 public:
  enum class State : uint8_t { kMeeting, kDone, kTooLong };

  Invocation(const std::vector<FlowFunction>& functions, uint32_t input) : functions_(&functions), slots_{input} {
    Enter(0, input);
  }

  // `received` is what the meeting that it stands at gives it.
  State Run(uint32_t received = 0) {
    if (frames_.empty() || has_aborted_) return State::kDone;
    const bool exchanges = frames_.back().function->graph[frames_.back().node].exchanges;
    if (is_waiting_ && !Finish(offered() + (exchanges ? received : 0))) return State::kDone;
    for (; steps_ < kMaxSteps; ++steps_) {
      Frame& frame = frames_.back();
      const FlowCode& code = frame.function->code[frame.node];
      if (code.is_bare) {
        if (!Return(frame.registers[0])) return State::kDone;
      } else if (!frame.has_value) {
        frame.value = (frame.registers[code.changed] ^ frame.registers[code.read]) * code.factor +
                      (code.dominator == kNone ? 0 : frame.latest[code.dominator]);
        frame.has_value = true;
        if (code.callee != kNone) Enter(code.callee, frame.value);
      } else if (frame.function->graph[frame.node].is_meeting) {
        is_waiting_ = true;
        return State::kMeeting;
      } else if (!Finish(frame.value)) {
        return State::kDone;
      }
    }
    return State::kTooLong;
  }

  uint32_t offered() const { return frames_.empty() ? 0 : frames_.back().value; }
  const std::array<uint32_t, kFlowSlots>& slots() const { return slots_; }

 private:
  struct Frame {
    const FlowFunction* function;
    std::array<uint32_t, kFlowRegisters> registers;
    std::vector<uint32_t> latest;
    uint32_t node = 0;
    uint32_t value = 0;
    bool has_value = false;
  };

  void Enter(uint32_t function, uint32_t argument) {
    const FlowFunction& callee = (*functions_)[function];
    frames_.push_back({&callee, {argument, 1, 2, 0}, std::vector<uint32_t>(callee.graph.size())});
  }

  // These two return false once the invocation is over.
  bool Return(uint32_t result) {
    frames_.pop_back();
    if (frames_.empty()) slots_.back() += result;
    if (!frames_.empty()) frames_.back().value = result;
    return !frames_.empty();
  }

  bool Finish(uint32_t value) {
    Frame& frame = frames_.back();
    const FlowNode& node = frame.function->graph[frame.node];
    const FlowCode& code = frame.function->code[frame.node];
    is_waiting_ = frame.has_value = false;
    frame.latest[frame.node] = frame.registers[code.changed] = value;
    if (code.swaps) std::swap(frame.registers[0], frame.registers[1]);
    if (code.slot_owner != kNone) slots_[frame.function->code[code.slot_owner].slot] += value;
    const uint32_t top = value >> 24;
    switch (node.exit) {
      case Exit::kAbort: has_aborted_ = true; return false;
      case Exit::kReturn: return Return(frame.registers[0] + frame.registers[1] + frame.registers[2]);
      case Exit::kBranch: frame.node = node.targets[0]; break;
      case Exit::kConditional: frame.node = node.targets[top < code.threshold ? 0 : 1]; break;
      case Exit::kSwitch: frame.node = node.targets[top % node.targets.size()]; break;
      case Exit::kRounds: frame.node = node.targets[++frame.registers.back() % 2 == 1 ? 0 : 1]; break;
    }
    return true;
  }

  const std::vector<FlowFunction>* functions_;
  std::array<uint32_t, kFlowSlots> slots_;
  std::vector<Frame> frames_;
  uint32_t steps_ = 0;
  bool is_waiting_ = false;
  bool has_aborted_ = false;
};

// Looks for inputs that end in time.
std::optional<Program> Interpret(const std::vector<FlowFunction>& functions, Random& random) {
  std::vector<Invocation> invocations;
  bool is_anyone_waiting = false;
  Program program{.before = {Words()}, .after = {Words()}};
  for (uint32_t tries = 0; invocations.size() < kFlowInvocations; ++tries) {
    if (tries == 4 * kFlowInvocations) return std::nullopt;
    Invocation invocation(functions, random.Word());
    const auto slots = invocation.slots();
    const Invocation::State reached = invocation.Run();
    if (reached == Invocation::State::kTooLong) continue;
    is_anyone_waiting |= reached == Invocation::State::kMeeting;
    invocations.push_back(invocation);
    program.before[0].insert(program.before[0].end(), slots.begin(), slots.end());
  }
  while (std::exchange(is_anyone_waiting, false)) {
    Words offered;
    for (const Invocation& invocation : invocations) offered.push_back(invocation.offered());
    for (uint32_t i = 0; i < kFlowInvocations; ++i) {
      const Invocation::State state = invocations[i].Run(offered[(i + 1) % kFlowInvocations] + 1);
      if (state == Invocation::State::kTooLong) return std::nullopt;
      is_anyone_waiting |= state == Invocation::State::kMeeting;
    }
  }
  for (const Invocation& each : invocations) {
    program.after[0].insert(program.after[0].end(), each.slots().begin(), each.slots().end());
  }
  return program;
}

}  // namespace

Program FlowProgram(uint32_t seed) {
  Random random(seed);
  const bool has_meetings = random.Percent(25);
  const bool may_abort = random.Percent(has_meetings ? 50 : 35);
  while (true) {
    const uint32_t count = 1 + random.Below(may_abort ? 3 : 2);
    std::vector<FlowFunction> functions;
    for (uint32_t i = 0; i < count; ++i) {
      FlowGraph graph =
          i == 0 && has_meetings ? RandomGraphWithMeetings(random, may_abort) : RandomGraph(random, may_abort);
      functions.push_back(FillWithCode(std::move(graph), i + 1, count, random));
    }
    if (std::optional<Program> program = Interpret(functions, random)) {
      program->assembly = WriteFlowAssembly(functions, random);
      program->continues_out_of_two_switches =
          std::ranges::any_of(functions, ContinuesOutOfTwoSwitches, &FlowFunction::graph);
      return *std::move(program);
    }
  }
}

}  // namespace spvlegal::test
