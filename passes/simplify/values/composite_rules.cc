#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/simplify/values/rules.h"

namespace spvlegal {
namespace {

// Keeps a long row of insertions linear.
constexpr int kMostSteps = 16;
constexpr uint32_t kMostLanes = 4;

bool IsShortVector(const Inst* type) { return IsVector(type) && Lanes(type) <= kMostLanes; }

// A lane of a vector, or a whole scalar.
struct Lane {
  Inst* value = nullptr;  // Null if it is undefined.
  uint32_t index = 0;
};

// One step towards where a lane of a vector was computed. False if it is there.
bool StepBack(Lane& lane) {
  const Inst* vector = lane.value;
  switch (vector->op()) {
    case spv::OpUndef: lane = {}; return true;
    case spv::OpCompositeInsert:
      lane = InsertOp(vector).first_index() == lane.index ? Lane{InsertOp(vector).part()}
                                                          : Lane{InsertOp(vector).composite(), lane.index};
      return true;
    case spv::OpVectorShuffle: {
      const ShuffleOp shuffle(vector);
      const uint32_t chosen = shuffle.lanes()[lane.index].literal();
      const uint32_t count = Lanes(shuffle.first()->type());
      lane = chosen == UINT32_MAX ? Lane()
             : chosen < count     ? Lane{shuffle.first(), chosen}
                                  : Lane{shuffle.second(), chosen - count};
      return true;
    }
    case spv::OpCompositeConstruct:
      for (const Operand& part : vector->operands()) {
        lane.value = part.id();
        if (lane.index < Lanes(lane.value->type())) break;
        lane.index -= Lanes(lane.value->type());
      }
      return true;
    default: return false;
  }
}

Lane Trace(Lane lane) {
  for (int step = 0; step < kMostSteps && lane.value && IsVector(lane.value->type()) && StepBack(lane);) ++step;
  return lane;
}

// Also through the extraction of a scalar.
Lane TraceToVector(Lane lane) {
  if (!Is(lane.value, spv::OpCompositeExtract) || IsVector(lane.value->type())) return lane;
  const ExtractOp extract(lane.value);
  return IsVector(extract.composite()->type()) ? Lane{extract.composite(), extract.first_index()} : lane;
}

Inst* ExtractFrom(const Rules& rules, Inst* type, Inst* composite, std::span<const Operand> indices) {
  if (indices.empty()) return composite;
  if (composite->op() == spv::OpUndef) return rules.module.Undef(type);
  std::vector<Operand> operands = {composite};
  operands.insert(operands.end(), indices.begin(), indices.end());
  return rules.builder.Emit(spv::OpCompositeExtract, type, operands);
}

Inst* OfExtract(const Rules& rules, const Inst* inst) {
  Inst* composite = ExtractOp(inst).composite();
  std::span<const Operand> indices = ExtractOp(inst).indices();
  if (IsVector(composite->type())) {
    const Lane lane = Trace({composite, indices[0].literal()});
    if (!lane.value) return rules.module.Undef(inst->type());
    if (!IsVector(lane.value->type())) return lane.value;
    return lane.value == composite ? nullptr : ExtractFrom(rules, inst->type(), lane.value, {{Lit(lane.index)}});
  }
  for (int step = 0; step < kMostSteps && !indices.empty() && !IsVector(composite->type()); ++step) {
    if (composite->op() == spv::OpCompositeConstruct && PartCount(composite->type()) == composite->size()) {
      composite = composite->arg(indices[0].literal());
      indices = indices.subspan(1);
      continue;
    }
    if (composite->op() != spv::OpCompositeInsert) break;
    const InsertOp insert(composite);
    const auto [wanted, given] = std::ranges::mismatch(indices, insert.indices(), {}, &Operand::key, &Operand::key);
    if (given == insert.indices().end()) {
      composite = insert.part();
      indices = {wanted, indices.end()};
    } else if (wanted != indices.end()) {
      composite = insert.composite();
    } else {
      break;
    }
  }
  const bool is_news = composite != ExtractOp(inst).composite() || composite->op() == spv::OpUndef;
  return is_news ? ExtractFrom(rules, inst->type(), composite, indices) : nullptr;
}

// A vector that is only the lanes of one or two others, or of scalars, in one instruction.
Inst* OfVector(const Rules& rules, Inst* inst) {
  const uint32_t count = Lanes(inst->type());
  std::array<Lane, kMostLanes> lanes;
  std::array<Inst*, 2> sources{};
  std::array<Operand, ShuffleOp::kFirstLane + kMostLanes> shuffle;
  bool are_scalars = true;
  bool can_shuffle = true;
  bool is_whole = true;
  for (uint32_t i = 0; i < count; ++i) {
    lanes[i] = Trace({inst, i});
    shuffle[ShuffleOp::kFirstLane + i] = Lit(0);
    if (!lanes[i].value) continue;
    are_scalars &= !IsVector(lanes[i].value->type());
    const Lane lane = TraceToVector(lanes[i]);
    Inst*& source = !sources[0] || sources[0] == lane.value ? sources[0] : sources[1];
    can_shuffle &= IsVector(lane.value->type()) && (!source || source == lane.value);
    source = lane.value;
    is_whole &= lane.value == sources[0] && lane.index == i;
    shuffle[ShuffleOp::kFirstLane + i] = Lit(lane.index + (source == sources[0] ? 0 : Lanes(sources[0]->type())));
  }
  if (!sources[0]) return rules.module.Undef(inst->type());
  if (can_shuffle && is_whole && sources[0]->type() == inst->type()) return sources[0];
  // An insertion into an undefined vector is shorter than either, and the next may complete it.
  const bool has_gaps =
      std::ranges::any_of(std::span(lanes).first(count), [](const Lane& lane) { return !lane.value; });
  if (has_gaps && (inst->op() != spv::OpVectorShuffle || !can_shuffle)) return nullptr;
  if (can_shuffle) {
    shuffle[ShuffleOp::kFirst] = sources[0];
    shuffle[ShuffleOp::kSecond] = sources[1] ? sources[1] : sources[0];
    const std::span<const Operand> operands = std::span(shuffle).first(ShuffleOp::kFirstLane + count);
    const bool is_same = inst->op() == spv::OpVectorShuffle &&
                         std::ranges::equal(operands, inst->operands(), {}, &Operand::key, &Operand::key);
    return is_same ? nullptr : rules.builder.Emit(spv::OpVectorShuffle, inst->type(), operands);
  }
  if (!are_scalars || (inst->op() == spv::OpCompositeConstruct && inst->size() == count)) return nullptr;
  std::array<Operand, kMostLanes> parts;
  std::ranges::transform(lanes, parts.begin(), [](const Lane& lane) { return Operand(lane.value); });
  return rules.builder.Emit(spv::OpCompositeConstruct, inst->type(), std::span<const Operand>(parts).first(count));
}

// An aggregate or a matrix that was taken apart and put together again.
Inst* OfConstruct(const Rules& rules, const Inst* inst) {
  if (PartCount(inst->type()) != inst->size()) return nullptr;
  Inst* whole = nullptr;
  for (uint32_t i = 0; i < inst->size(); ++i) {
    const Inst* part = inst->arg(i);
    if (part->op() == spv::OpUndef) continue;
    if (part->op() != spv::OpCompositeExtract) return nullptr;
    const ExtractOp extract(part);
    if (extract.indices().size() != 1 || extract.first_index() != i || (whole && whole != extract.composite()))
      return nullptr;
    whole = extract.composite();
  }
  if (!whole) return inst->size() == 0 ? nullptr : rules.module.Undef(inst->type());
  return whole->type() == inst->type() ? whole : nullptr;
}

Inst* OfDynamicLane(const Rules& rules, const Inst* inst) {
  const bool extracts = inst->op() == spv::OpVectorExtractDynamic;
  Inst* vector = SourceOf(inst);
  const std::optional<uint64_t> index =
      ConstantBits(extracts ? ExtractOp(inst).dynamic_index() : DynamicInsertOp(inst).index());
  if (!index || !IsVector(vector->type()) || *index >= Lanes(vector->type())) return nullptr;
  if (extracts) return rules.builder.Emit(spv::OpCompositeExtract, inst->type(), {vector, Lit(*index)});
  return rules.builder.Emit(spv::OpCompositeInsert, inst->type(), {DynamicInsertOp(inst).part(), vector, Lit(*index)});
}

// Each access then shows its variable and its whole path.
Inst* OfChain(const Rules& rules, const Inst* inst) {
  Inst* base = ChainOp(inst).base();
  if (ChainOp(inst).indices().empty()) return base;
  if (!IsAccessChain(base->op()) || TypeAfterIndices(base, base->size()) != Pointee(base->type())) return nullptr;
  std::vector<Operand> operands(base->operands().begin(), base->operands().end());
  operands.insert(operands.end(), ChainOp(inst).indices().begin(), ChainOp(inst).indices().end());
  Inst* chain = rules.builder.Emit(base->op() == inst->op() ? inst->op() : spv::OpAccessChain, inst->type(), operands);
  if (base->Has(spv::DecorationNonUniform)) rules.module.Decorate(chain, spv::DecorationNonUniform);
  return chain;
}

}  // namespace

Inst* Rules::OfComposites(Inst* inst) const {
  const spv::Op op = inst->op();
  if (IsAccessChain(op)) return OfChain(*this, inst);
  if (op == spv::OpCopyObject) return SourceOf(inst);
  if (!folder.IsPlain(inst->type())) return nullptr;
  switch (op) {
    case spv::OpCompositeExtract:
      return IsComposite(ExtractOp(inst).composite()->type()) ? OfExtract(*this, inst) : nullptr;
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic: return OfDynamicLane(*this, inst);
    case spv::OpCompositeConstruct:
      if (!IsVector(inst->type())) return OfConstruct(*this, inst);
      [[fallthrough]];
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle: return IsShortVector(inst->type()) ? OfVector(*this, inst) : nullptr;
    default: return nullptr;
  }
}

}  // namespace spvlegal
