#include "passes/simplify/memory/local_copies.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>

#include "core/analysis/control_flow.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/target.h"

namespace spvlegal {
namespace {

// These keep the work and the new code linear.
constexpr int kMostTypes = 256;
constexpr uint64_t kMostReshaped = 64;

// How many parts it takes to copy between two types that differ only in layout, up to just past kMostReshaped. Nothing
// if they differ in more.
std::optional<uint64_t> PartsBetween(const Inst* a, const Inst* b, int& types_left) {
  if (a == b) return 1;
  if (--types_left < 0 || a->op() != b->op()) return std::nullopt;
  uint64_t parts = 0;
  if (a->op() == spv::OpTypeArray && ArrayLength(a) == ArrayLength(b)) {
    const std::optional<uint64_t> each = PartsBetween(ElementType(a), ElementType(b), types_left);
    if (!each) return std::nullopt;
    parts = *each * std::min(PartCount(a).value_or(UINT64_MAX), kMostReshaped + 1);
  } else if (IsStruct(a) && a->size() == b->size()) {
    for (uint32_t member = 0; member < a->size(); ++member) {
      const std::optional<uint64_t> each = PartsBetween(a->arg(member), b->arg(member), types_left);
      if (!each) return std::nullopt;
      parts += *each;
    }
  } else {
    return std::nullopt;
  }
  return std::clamp<uint64_t>(parts, 1, kMostReshaped + 1);
}

std::optional<uint64_t> PartsBetween(const Inst* a, const Inst* b) {
  int types_left = kMostTypes;
  return PartsBetween(a, b, types_left);
}

// For these loads of a copy, if they read an original of that type instead.
uint64_t PartsToReshape(const Inst* original, std::span<Inst* const> loads) {
  uint64_t parts = 0;
  for (const Inst* load : loads) {
    const Inst* type = original;
    for (const Operand& index : IndicesOf(AccessedPointer(load)))
      type = PartType(type, ConstantBits(index.id()).value_or(0));
    if (type != load->type()) parts += PartsBetween(type, load->type()).value();
  }
  return parts;
}

// The index of a descriptor or into push constants must be the same for all invocations that come to the access.
bool CanBeReadAnywhere(Inst* pointer) {
  const Inst* base = BaseOf(pointer);
  const spv::StorageClass storage = StorageOf(base->type());
  return storage == spv::StorageClassInput || (storage == spv::StorageClassUniform && IsStruct(Pointee(base->type())));
}

}  // namespace

bool CopyForwarder::Run(const Function& function) {
  locals_.assign(1, {.escapes = true});
  for (Inst* inst = function.entry()->first(); Is(inst, spv::OpVariable); inst = inst->next()) {
    if (!IsAggregate(Pointee(inst->type())) && !IsMatrix(Pointee(inst->type()))) continue;
    numbers_[inst] = static_cast<uint32_t>(locals_.size());
    locals_.push_back({inst});
  }
  if (locals_.size() == 1) return false;
  FindAccesses(function);
  std::vector<const Local*> copies;
  for (const Local& local : locals_) {
    if (!local.escapes && !local.stores.empty() && !local.loads.empty() && !VariableOp(local.variable).initializer())
      copies.push_back(&local);
  }
  if (copies.empty()) return false;

  const ControlFlow flow(function);
  const auto order_of = [this](const Inst* access) { return OrderOf(access); };
  for (Local& local : locals_) std::ranges::sort(local.stores, {}, order_of);
  // A copy of a copy then finds the first original.
  std::ranges::sort(copies, {}, [&](const Local* copy) { return order_of(copy->stores.back()); });
  LoadOrigins origins;
  bool changed = false;
  for (const Local* copy : copies) changed |= Forward(*copy, flow.dominators(), origins);
  return changed;
}

void CopyForwarder::FindAccesses(const Function& function) {
  uint32_t position = 0;
  function.ForEachInst([&](Inst* inst) {
    const spv::Op op = inst->op();
    const bool is_access = (op == spv::OpLoad || op == spv::OpStore) && MemoryOperandsOf(inst).flags == 0;
    if (is_access) {
      positions_[inst] = ++position;
      Local& local = LocalOf(AccessedPointer(inst));
      if (!local.escapes) (op == spv::OpLoad ? local.loads : local.stores).push_back(inst);
    }
    const bool is_chain = IsAccessChain(op) && ChainOp(inst).base()->op() == spv::OpVariable;
    for (const Operand& operand : inst->operands().subspan(is_access || is_chain ? 1 : 0)) {
      if (operand.is_id()) LocalOf(operand.id()).escapes = true;
    }
  });
}

// In reverse post-order, with unreachable code last.
uint64_t CopyForwarder::OrderOf(const Inst* access) const {
  return (uint64_t{access->block()->number()} << 32) | positions_.Get(access);
}

bool CopyForwarder::StaysAsLoaded(const Inst* load) {
  if (memory_.IsSteady(load)) return CanBeReadAnywhere(AccessedPointer(load));
  const Local& original = LocalOf(AccessedPointer(load));
  // Even in a loop: the load dominates the copy's readers, so each path from an earlier store to them repeats it.
  return !original.escapes && (original.stores.empty() || OrderOf(original.stores.back()) < OrderOf(load));
}

bool CopyForwarder::Forward(const Local& copy, const DominatorTree& dominators, LoadOrigins& origins) {
  const Inst* store = copy.stores.back();
  const auto follows_stores = [&](const Inst* load) {
    return load->block()->number() != kNoNode && OrderOf(store) < OrderOf(load) &&
           dominators.Dominates(store->block()->number(), load->block()->number());
  };
  if (!std::ranges::all_of(copy.loads, follows_stores)) return false;
  const LoadOrigin origin = origins.OfStores(copy.stores);
  if (!origin.load || !StaysAsLoaded(origin.load)) return false;
  const Inst* type = origin.load->type();
  for (const uint32_t index : origin.path) type = PartType(type, index);
  if (!PartsBetween(type, Pointee(copy.variable->type()))) return false;
  const bool copies_logically = module_.version >= SpirvVersion(4);
  if (!copies_logically && PartsToReshape(type, copy.loads) > kMostReshaped) return false;

  std::vector<Operand> indices;
  for (const uint32_t index : origin.path) indices.emplace_back(module_.U32(index));
  for (Inst* load : copy.loads) {
    indices.resize(origin.path.size());
    std::ranges::copy(IndicesOf(AccessedPointer(load)), std::back_inserter(indices));
    Inst* value = b_.Before(load).Load(b_.AccessChain(AccessedPointer(origin.load), indices));
    const uint32_t position = positions_.Get(load);
    positions_[value] = position;
    if (copies_logically && value->type() != load->type()) value = b_.Emit(spv::OpCopyLogical, load->type(), {value});
    b_.Replace(load, b_.Reshape(load->type(), value));
  }
  return true;
}

}  // namespace spvlegal
