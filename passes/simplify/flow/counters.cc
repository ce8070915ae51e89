#include "passes/simplify/flow/counters.h"

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/analysis/control_flow.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Below this, signed and unsigned values agree, and a step cannot wrap.
constexpr uint64_t kLargest = uint64_t{1} << 30;

std::optional<uint64_t> Small(const Inst* value) {
  const std::optional<uint64_t> bits = ConstantBits(value);
  return bits < kLargest ? bits : std::nullopt;
}

// `phi` starts at `start`, and `next` is `step` more.
struct Counter {
  Inst* phi;
  Inst* next;
  Block* entry;
  Block* latch;
  uint64_t start;
  uint64_t step;
};

std::optional<Counter> AsCounter(Inst* phi) {
  if (phi->op() != spv::OpPhi || PhiOp(phi).count() != 2 || !Is(phi->block()->merge(), spv::OpLoopMerge) ||
      !IsInt(phi->type()) || BitWidth(phi->type()) < 32) {
    return std::nullopt;
  }
  const uint32_t first = PhiOp(phi)[0].value->parent() ? 1 : 0;
  const PhiOp::Incoming in = PhiOp(phi)[first];
  const PhiOp::Incoming back = PhiOp(phi)[1 - first];
  if (back.value->op() != spv::OpIAdd || BinaryOp(back.value).left() != phi) return std::nullopt;
  const std::optional<uint64_t> start = Small(in.value);
  const std::optional<uint64_t> step = Small(BinaryOp(back.value).right());
  if (!start || !step || *step == 0) return std::nullopt;
  return Counter{phi, back.value, in.block, back.block, *start, *step};
}

bool Bounds(const Inst* branch, const Counter& counter) {
  if (branch->op() != spv::OpBranchConditional) return false;
  const Inst* test = ConditionalOp(branch).condition();
  const spv::Op op = test->op();
  const bool is_equality = op == spv::OpIEqual || op == spv::OpINotEqual;
  if (!is_equality && op != spv::OpULessThan && op != spv::OpSLessThan) return false;
  const Block* at_end = op == spv::OpIEqual ? ConditionalOp(branch).if_true() : ConditionalOp(branch).if_false();
  const std::optional<uint64_t> end = Small(BinaryOp(test).right());
  const Inst* tested = BinaryOp(test).left();
  if (!end || (tested != counter.phi && tested != counter.next)) return false;
  const bool is_met = *end > counter.start && (*end - counter.start) % counter.step == 0;
  return at_end == MergeOp(counter.phi->block()->merge()).merge_block() && (is_met || !is_equality);
}

// A test that each round comes to, and that ends the loop at a constant.
Inst* FindBound(const Counter& counter, const ControlFlow& flow) {
  constexpr int kMostSteps = 32;
  uint32_t node = counter.latch->number();
  for (int step = 0; step < kMostSteps && node != kNoNode; ++step, node = flow.dominators().parent(node)) {
    const Block* block = flow.cfg().blocks[node];
    if (Bounds(block->terminator(), counter)) return ConditionalOp(block->terminator()).condition();
    if (block == counter.phi->block()) break;
  }
  return nullptr;
}

// Returns the new counter.
Inst* Scale(Builder& b, const Counter& counter, Inst* test, uint64_t shift) {
  Module& module = b.module();
  Inst* type = counter.phi->type();
  Inst* start = module.Int(type, counter.start >> shift);
  Inst* phi = b.Before(counter.phi).Emit(spv::OpPhi, type, {start, counter.entry, start, counter.latch});
  Inst* next = b.Before(counter.next).Binary(spv::OpIAdd, phi, counter.step >> shift);
  phi->set_operand(PhiOp(phi)[1].position, next);
  const uint64_t end = (Small(BinaryOp(test).right()).value_or(0) + LowBits(static_cast<uint32_t>(shift))) >> shift;
  Inst* tested = BinaryOp(test).left() == counter.phi ? phi : next;
  test->ReplaceWith(b.Before(test).Compare(test->op(), tested, module.Int(type, end)));
  b.Before(counter.next);
  counter.next->ReplaceWith(b.Binary(spv::OpShiftLeftLogical, next, shift));
  counter.phi->ReplaceWith(b.AtStart(phi->block()).Binary(spv::OpShiftLeftLogical, phi, shift));
  return phi;
}

}  // namespace

bool ScaleCounters(Module& module, const Function& function) {
  struct Shift {
    Inst* inst;
    const Inst* phi;
    uint64_t amount;
  };
  std::vector<Shift> shifts;
  function.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpShiftRightLogical && inst->op() != spv::OpShiftRightArithmetic) return;
    const std::optional<uint64_t> amount = ConstantBits(BinaryOp(inst).right());
    const std::optional<Counter> counter = AsCounter(BinaryOp(inst).left());
    if (!counter || amount < 1U || amount > 30U || inst->type() != counter->phi->type()) return;
    if (((counter->start | counter->step) & LowBits(static_cast<uint32_t>(*amount))) == 0)
      shifts.push_back({inst, counter->phi, *amount});
  });
  if (shifts.empty()) return false;
  const ControlFlow flow(function);
  Builder b(module);
  std::unordered_map<const Inst*, std::pair<Inst*, uint64_t>> scaled;
  for (const Shift& shift : shifts) {
    if (!scaled.contains(shift.phi)) {
      const std::optional<Counter> counter = AsCounter(BinaryOp(shift.inst).left());
      Inst* test = counter && counter->next->type() == counter->phi->type() ? FindBound(*counter, flow) : nullptr;
      if (!test) continue;
      scaled[shift.phi] = {Scale(b, *counter, test, shift.amount), shift.amount};
    }
    if (const auto [index, amount] = scaled.at(shift.phi); amount == shift.amount)
      b.Before(shift.inst).Replace(shift.inst, index);
  }
  return !scaled.empty();
}

}  // namespace spvlegal
