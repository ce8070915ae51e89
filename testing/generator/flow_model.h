#ifndef SPVLEGAL_TESTING_GENERATOR_FLOW_MODEL_H_
#define SPVLEGAL_TESTING_GENERATOR_FLOW_MODEL_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "testing/generator/flow_graph.h"

namespace spvlegal::test {

inline constexpr uint32_t kFlowInvocations = 32;
// Each invocation has this many words of the buffer. The first is its input.
inline constexpr uint32_t kFlowSlots = 4;
// Each frame has this many values that every block passes on. The last counts the visits to meetings.
inline constexpr uint32_t kFlowRegisters = 4;

// What a block computes:
//   value = (registers[changed] ^ registers[read]) * factor + (the latest value of `dominator`)
//   value = callee(value)                                       if there is a callee
//   value += (the next invocation's value) + (all are here)     if it is a meeting
//   registers[changed] = value; the first two registers swap    if `swaps`
//   (the slot of `slot_owner`) += value                         if there is an owner
// Its branch depends on the top byte of `value`. A return gives the sum of the registers.
struct FlowCode {
  uint32_t changed = 0;
  uint32_t read = 0;
  uint32_t factor = 1;
  uint32_t dominator = kNone;
  uint32_t callee = kNone;
  bool swaps = false;
  uint32_t slot = 0;
  uint32_t slot_owner = kNone;
  uint32_t threshold = 128;  // A conditional branch takes its first target below it.
  bool is_wide = false;      // A switch has 64-bit literals.
  bool is_reachable = false;
  bool is_bare = false;  // A return that computes nothing, and gives the first register.
};

struct FlowFunction {
  FlowGraph graph;
  std::vector<FlowCode> code;
};

// The entry point calls the first function, and adds its result to the last slot.
std::string WriteFlowAssembly(const std::vector<FlowFunction>& functions, Random& random);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_FLOW_MODEL_H_
