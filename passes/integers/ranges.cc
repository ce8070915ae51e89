#include "passes/integers/ranges.h"

#include <algorithm>
#include <ranges>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/integers/operations.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// These bound the work on each value.
constexpr uint32_t kMaxFacts = 16;
constexpr uint32_t kMaxEvaluations = 64;
constexpr uint32_t kConditionDepth = 3;
constexpr uint32_t kChangesBeforeWidening = 2;

bool IsTracked(const Inst* value) {
  return value->type() && IsInt(ScalarOf(value->type())) && BitWidth(value->type()) <= 64;
}

// The opcodes run >, >=, <, <=, each unsigned and then signed.
spv::Op Reordered(spv::Op relation, uint32_t flips) {
  return static_cast<spv::Op>(spv::OpUGreaterThan + ((relation - spv::OpUGreaterThan) ^ flips));
}

spv::Op Swapped(spv::Op relation) { return relation <= spv::OpINotEqual ? relation : Reordered(relation, 4); }

spv::Op Negated(spv::Op relation) {
  if (relation > spv::OpINotEqual) return Reordered(relation, 6);
  return relation == spv::OpIEqual ? spv::OpINotEqual : spv::OpIEqual;
}

}  // namespace

Ranges::Ranges(PassContext& context) : uses_(context.uses()), positions_(context.module().inst_count()), nodes_(1) {
  const CallGraph& calls = context.call_graph();
  for (Function* function : calls.callees_first() | std::views::reverse) {
    if (function->entry()) AddFunction(function, context.flows().Of(*function));
  }
  for (const Function* function : calls.callees_first()) {
    for (const Inst* call : calls.CallsTo(function)) {
      for (uint32_t i = 1; i < call->size(); ++i) AddSource(function->parameters()[i - 1], call->arg(i), call->block());
    }
  }
  while (!queue_.empty()) {
    const uint32_t position = queue_.top();
    queue_.pop();
    Update(position);
  }
}

void Ranges::AddFunction(Function* function, const ControlFlow& flow) {
  const Cfg& cfg = flow.cfg();
  flows_[function] = &flow;
  for (const Inst* parameter : function->parameters()) AddNode(parameter);
  for (const Block* block : cfg.blocks) {
    for (const Inst* inst : block->insts()) AddNode(inst);
  }
  AddNode(function);
  for (const Block* block : cfg.blocks) {
    const Inst* exit = block->terminator();
    if (Is(exit, spv::OpReturnValue)) AddSource(function, SourceOf(exit), block);
    if (!Is(exit, spv::OpBranchConditional) || ConditionalOp(exit).if_true() == ConditionalOp(exit).if_false())
      continue;
    for (const bool holds : {true, false}) {
      const Block* to = holds ? ConditionalOp(exit).if_true() : ConditionalOp(exit).if_false();
      AddFacts(ConditionalOp(exit).condition(), holds,
               {spv::OpNop, nullptr, block, to, cfg.predecessors[to->number()].size() == 1}, kConditionDepth);
    }
  }
}

void Ranges::AddNode(const Inst* value) {
  if (!IsTracked(value)) return;
  positions_[value] = static_cast<uint32_t>(nodes_.size());
  nodes_.emplace_back();
  values_.push_back(value);
  Enqueue(value);
}

void Ranges::AddSource(const Inst* target, const Inst* source, const Block* block) {
  if (Node* node = NodeOf(target)) node->sources.push_back({source, block});
}

void Ranges::AddFacts(const Inst* condition, bool holds, const Fact& edge, uint32_t depth) {
  const spv::Op op = condition->op();
  if (depth > 0 && (op == spv::OpLogicalNot || op == (holds ? spv::OpLogicalAnd : spv::OpLogicalOr))) {
    for (const Operand& part : condition->operands()) {
      AddFacts(part.id(), holds != (op == spv::OpLogicalNot), edge, depth - 1);
    }
  }
  if (op < spv::OpIEqual || op > spv::OpSLessThanEqual) return;
  const spv::Op relation = holds ? op : Negated(op);
  for (const uint32_t side : {0U, 1U}) {
    Node* node = NodeOf(condition->arg(side));
    if (!node || node->facts.size() == kMaxFacts) continue;
    const Inst* other = condition->arg(1 - side);
    node->facts.push_back({side == 0 ? relation : Swapped(relation), other, edge.from, edge.to, edge.is_only_edge});
    if (Node* bound = NodeOf(other)) bound->bounded.push_back(condition->arg(side));
  }
}

void Ranges::Enqueue(const Inst* value) {
  Node* node = NodeOf(value);
  if (node && node->evaluations < kMaxEvaluations && !std::exchange(node->is_queued, true)) {
    queue_.push(positions_.Get(value));
  }
}

void Ranges::EnqueueUsers(const Inst* value) {
  for (const Inst* user : uses_[value]) {
    if (Is(user, spv::OpReturnValue)) {
      Enqueue(user->function());
    } else if (Is(user, spv::OpFunctionCall) && Callee(user) != value) {
      const CallOp call(user);
      for (size_t i = 0; i < call.arguments().size(); ++i) {
        if (call.argument(i) == value) Enqueue(call.callee()->parameters()[i]);
      }
    } else {
      Enqueue(user);
    }
  }
}

void Ranges::Update(uint32_t position) {
  const Inst* value = values_[position];
  Node& node = nodes_[position];
  node.is_queued = false;
  const Interval full = Interval::Full(BitWidth(value->type()));
  Interval grown = ++node.evaluations == kMaxEvaluations ? full : Join(node.interval, Evaluate(value));
  if (grown == node.interval) return;
  if ((Is(value, spv::OpPhi) || !value->block()) && ++node.changes > kChangesBeforeWidening) {
    grown = Restrict(Widen(node.interval, grown), spv::OpIEqual, full);
  }
  node.interval = grown;
  EnqueueUsers(value);
  for (const Inst* bounded : node.bounded) {
    EnqueueUsers(bounded);
    // A counter's phi reads the facts about its end, without being a user of that.
    for (const Inst* next : NodeOf(bounded)->bounded) {
      if (Is(next, spv::OpIAdd)) Enqueue(BinaryOp(next).left());
    }
  }
}

Interval Ranges::Of(const Inst* value) const {
  if (positions_.Get(value) != 0) return nodes_[positions_.Get(value)].interval;
  if (!IsTracked(value)) return Interval::Full(64);
  if (const std::optional<int64_t> constant = SignedConstant(value)) return {*constant, *constant};
  if (Is(value, spv::OpConstantNull) || Is(value, spv::OpUndef)) return {0, 0};
  if (!Is(value, spv::OpConstantComposite)) return Interval::Full(BitWidth(value->type()));
  Interval lanes = Interval::Empty();
  for (const Operand& lane : value->operands()) lanes = Join(lanes, Of(lane.id()));
  return lanes;
}

bool Ranges::Dominates(const Block* a, const Block* b) const {
  const ControlFlow* flow = flows_.Get(b->function());
  return flow && b->number() != kNoNode && flow->dominators().Dominates(a->number(), b->number());
}

bool Ranges::Holds(const Fact& fact, const Block* from, const Block* to) const {
  return (fact.from == from && fact.to == to) || (fact.is_only_edge && Dominates(fact.to, from));
}

Interval Ranges::OnEdge(const Inst* value, const Block* from, const Block* to) const {
  Interval interval = Of(value);
  for (const Fact& fact : nodes_[positions_.Get(value)].facts) {
    if (Holds(fact, from, to)) interval = Restrict(interval, fact.relation, Of(fact.other));
  }
  return interval;
}

// Of a value narrower than 64 bits, once it is zero-extended.
Interval Ranges::Unsigned(const Inst* value, const Block* block) const {
  Interval interval = At(value, block);
  if (interval.least >= 0) return interval;
  interval = {0, static_cast<int64_t>(LowBits(BitWidth(value->type())))};
  for (const Fact& fact : nodes_[positions_.Get(value)].facts) {
    const bool is_unsigned = fact.relation == spv::OpINotEqual || fact.relation == spv::OpUGreaterThan ||
                             fact.relation == spv::OpUGreaterThanEqual;
    const std::optional<uint64_t> bound = ConstantBits(fact.other);
    if (!is_unsigned || !bound || !Holds(fact, block, nullptr)) continue;
    interval = Restrict(interval, fact.relation, {static_cast<int64_t>(*bound), static_cast<int64_t>(*bound)});
  }
  return interval;
}

Interval Ranges::Evaluate(const Inst* value) const {
  const uint32_t width = BitWidth(value->type());
  const Interval full = Interval::Full(width);
  const auto at = [&](uint32_t position) { return At(value->arg(position), value->block()); };
  const auto fit = [&](Interval interval) { return interval.Within(full.least, full.most) ? interval : full; };
  Interval joined = Interval::Empty();
  switch (value->op()) {
    case spv::OpFunction:
    case spv::OpFunctionParameter:
      for (const Source& source : nodes_[positions_.Get(value)].sources)
        joined = Join(joined, At(source.value, source.block));
      return nodes_[positions_.Get(value)].sources.empty() ? full : joined;
    case spv::OpFunctionCall: return Of(Callee(value));
    case spv::OpPhi: return EvaluatePhi(value);
    case spv::OpSelect: return Join(at(1), at(2));
    case spv::OpVectorInsertDynamic: return Join(at(0), at(1));
    case spv::OpVectorExtractDynamic:
    case spv::OpCopyObject: return at(0);
    case spv::OpCompositeExtract: return IsVector(ExtractOp(value).composite()->type()) ? at(0) : full;
    case spv::OpCompositeConstruct:
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle:
      for (uint32_t i = 0; i < value->size() && value->operands()[i].is_id(); ++i) joined = Join(joined, at(i));
      return joined;
    case spv::OpBitcast: return IsTracked(SourceOf(value)) && BitWidth(SourceOf(value)->type()) == width ? at(0) : full;
    case spv::OpSConvert:
    case spv::OpUConvert:
      if (!IsTracked(SourceOf(value))) return full;
      if (Is(value, spv::OpSConvert) || BitWidth(SourceOf(value)->type()) >= width) return fit(at(0));
      return Unsigned(SourceOf(value), value->block());
    case spv::OpSNegate: return Apply(spv::OpISub, {0, 0}, at(0), width);
    case spv::OpNot: return Apply(spv::OpISub, {-1, -1}, at(0), width);
    case spv::OpBitCount: return fit({0, BitWidth(SourceOf(value)->type())});
    case spv::OpExtInst: return fit(EvaluateGlsl(value));
    default: break;
  }
  const bool is_binary = (value->op() >= spv::OpIAdd && value->op() <= spv::OpUMod) ||
                         (value->op() >= spv::OpShiftRightLogical && value->op() <= spv::OpBitwiseAnd);
  return is_binary ? Apply(value->op(), at(0), at(1), width) : full;
}

Interval Ranges::EvaluateGlsl(const Inst* value) const {
  const uint32_t number = GlslNumber(value);
  const bool is_least = number == GLSLstd450UMin || number == GLSLstd450SMin;
  if (number >= GLSLstd450FindILsb && number <= GLSLstd450FindUMsb)
    return {-1, BitWidth(ExtInstOp(value).argument(0)->type())};
  if (!is_least && number != GLSLstd450UMax && number != GLSLstd450SMax) return Interval::Full(64);
  const Interval a = At(ExtInstOp(value).argument(0), value->block());
  const Interval b = At(ExtInstOp(value).argument(1), value->block());
  if (a.empty() || b.empty()) return Interval::Empty();
  if (number == GLSLstd450SMin || number == GLSLstd450SMax || (a.least >= 0 && b.least >= 0)) {
    return is_least ? Interval{std::min(a.least, b.least), std::min(a.most, b.most)}
                    : Interval{std::max(a.least, b.least), std::max(a.most, b.most)};
  }
  return is_least && (a.least >= 0 || b.least >= 0) ? Interval{0, a.least >= 0 ? a.most : b.most} : Join(a, b);
}

// The end, if the phi's entry is the phi plus a step and is taken only while it differs from a fixed end.
const Inst* Ranges::CountsUpTo(const Inst* phi, uint32_t entry) const {
  const PhiOp::Incoming incoming = PhiOp(phi)[entry];
  const Inst* next = incoming.value;
  if (!Is(next, spv::OpIAdd) || BinaryOp(next).left() != phi || SignedConstant(BinaryOp(next).right()).value_or(0) <= 0)
    return nullptr;
  for (const Fact& fact : nodes_[positions_.Get(next)].facts) {
    if (fact.relation != spv::OpINotEqual || !Holds(fact, incoming.block, phi->block())) continue;
    const Block* home = fact.other->block();
    if (!home || (home != phi->block() && Dominates(home, phi->block()))) return fact.other;
  }
  return nullptr;
}

Interval Ranges::EvaluatePhi(const Inst* phi) const {
  Interval all = Interval::Empty();
  Interval starts = Interval::Empty();
  const Inst* end = nullptr;
  int64_t step = 0;
  for (uint32_t i = 0; i < PhiOp(phi).count(); ++i) {
    const PhiOp::Incoming entry = PhiOp(phi)[i];
    if (entry.block->number() == kNoNode) continue;
    const Interval incoming = OnEdge(entry.value, entry.block, phi->block());
    all = Join(all, incoming);
    const Inst* bound = CountsUpTo(phi, i);
    if (bound && (!end || (end == bound && step == SignedConstant(BinaryOp(entry.value).right())))) {
      end = bound;
      step = *SignedConstant(BinaryOp(entry.value).right());
    } else {
      starts = Join(starts, incoming);
    }
  }
  if (!end || starts.empty()) return all;
  // A counter that starts a whole number of steps below its end cannot step over it.
  const Interval ends = At(end, phi->block());
  if (ends.empty() || starts.most >= ends.least) return all;
  const uint64_t distance = static_cast<uint64_t>(ends.least) - static_cast<uint64_t>(starts.most);
  const bool is_fixed = starts.least == starts.most && ends.least == ends.most;
  const bool meets_end = step == 1 || (is_fixed && distance % static_cast<uint64_t>(step) == 0);
  return meets_end ? Interval{starts.least, ends.most - step} : all;
}

}  // namespace spvlegal
