#include "passes/simplify/memory/unread.h"

#include <algorithm>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/simplify/memory/known_memory.h"

namespace spvlegal {
namespace {

bool IsOfTheInvocation(const Inst* base) {
  if (base->op() != spv::OpVariable && base->op() != spv::OpFunctionParameter) return false;
  const spv::StorageClass storage = StorageOf(base->type());
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

// `visit(struct, member)` for each member on the path of a chain, an extraction or an insertion.
template <typename Visit>
void ForEachMember(const Inst* type, std::span<const Operand> path, const Visit& visit) {
  for (const Operand& step : path) {
    if (!IsAggregate(type)) return;
    const uint64_t index = !IsStruct(type) ? 0 : step.is_id() ? ConstantBits(step.id()).value_or(0) : step.literal();
    if (IsStruct(type)) visit(type, static_cast<uint32_t>(index));
    type = PartType(type, index);
  }
}

class Reads {
 public:
  explicit Reads(const Module& module) {
    for (const Inst* variable : module.variables) {
      if (!IsOfTheInvocation(variable)) ReadWhole(variable->type());
    }
    for (const Inst* type : module.interned()) {
      if (IsDeviceAddress(type)) ReadWhole(type);
    }
    module.ForEachInst([this](Inst* inst) { Visit(inst); });
  }

  bool IsRead(const Inst* variable) const { return is_read_.Get(variable); }
  bool IsRead(const Inst* type, uint32_t member) const {
    return is_read_.Get(type) || members_.contains(Key(type, member));
  }
  bool IsRead(const Inst* type, std::span<const Operand> path) const {
    bool is_read = true;
    ForEachMember(type, path, [&](const Inst* each, uint32_t member) { is_read &= IsRead(each, member); });
    return is_read;
  }
  // The stores, insertions and constructions that may be in vain.
  std::span<Inst* const> writes() const { return writes_; }

 private:
  static uint64_t Key(const Inst* type, uint32_t member) { return (uint64_t{type->index()} << 32) | member; }

  void ReadWhole(const Inst* type) {
    if (!IsAggregate(type) && !IsPointer(type)) return;
    for (work_ = {type}; !work_.empty();) {
      const Inst* next = work_.back();
      work_.pop_back();
      if ((!IsAggregate(next) && !IsPointer(next)) || std::exchange(is_read_[next], true)) continue;
      for (const Operand& part : next->operands()) {
        if (part.is_id()) work_.push_back(part.id());
      }
    }
  }

  void ReadPath(const Inst* type, std::span<const Operand> path) {
    ForEachMember(type, path, [&](const Inst* each, uint32_t member) {
      if (!is_read_.Get(each)) members_.insert(Key(each, member));
    });
  }

  void ReadThrough(Inst* pointer) {
    for (; IsAccessChain(pointer->op()); pointer = ChainOp(pointer).base())
      ReadPath(Pointee(ChainOp(pointer).base()->type()), ChainOp(pointer).indices());
    is_read_[pointer] = true;
  }

  // Whether each value stays of its own type, so that its reads are seen where they happen.
  static bool KeepsTypes(const Inst* inst) {
    switch (inst->op()) {
      case spv::OpFunctionCall:
        return Callee(inst)->entry() && inst->type() == Callee(inst)->type() &&
               std::ranges::equal(CallOp(inst).arguments(), Callee(inst)->parameters(),
                                  [](Operand given, const Inst* taken) { return given.id()->type() == taken->type(); });
      case spv::OpReturnValue: return SourceOf(inst)->type() == inst->function()->type();
      case spv::OpLoad:
      case spv::OpStore:
        return IsPointer(AccessedPointer(inst)->type()) && Pointee(AccessedPointer(inst)->type()) == AccessedType(inst);
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        return IsPointer(inst->type()) && TypeAfterIndices(inst, inst->size()) == Pointee(inst->type());
      case spv::OpCompositeConstruct:
      case spv::OpCompositeExtract:
      case spv::OpCompositeInsert:
      case spv::OpPhi:
      case spv::OpSelect:
      case spv::OpVariable: return true;
      default: return false;
    }
  }

  void Visit(Inst* inst) {
    const spv::Op op = inst->op();
    const bool keeps_types = KeepsTypes(inst);
    if (keeps_types && IsAccessChain(op)) return;
    if (op == spv::OpCompositeExtract) ReadPath(ExtractOp(inst).composite()->type(), ExtractOp(inst).indices());
    const bool stores = op == spv::OpStore && keeps_types;
    const bool builds = (op == spv::OpCompositeConstruct || op == spv::OpCompositeInsert) && IsAggregate(inst->type());
    if (stores || builds) writes_.push_back(inst);
    if (!keeps_types) ReadWhole(inst->type());
    for (const Operand& operand : inst->operands().subspan(stores ? StoreOp::kValue : 0)) {
      if (!operand.is_id() || operand.id()->op() == spv::OpFunction) continue;
      if (IsPointer(operand.id()->type())) ReadThrough(operand.id());
      if (!keeps_types) ReadWhole(operand.id()->type());
    }
    if (op == spv::OpFunctionCall && !keeps_types) {
      for (const Inst* parameter : Callee(inst)->parameters()) ReadWhole(parameter->type());
      ReadWhole(Callee(inst)->type());
    }
  }

  // Of a variable: at all. Of a type: in all its parts.
  InstMap<bool> is_read_;
  std::unordered_set<uint64_t> members_;
  std::vector<Inst*> writes_;
  std::vector<const Inst*> work_;
};

bool IsInVain(const Reads& reads, const Inst* store) {
  Inst* pointer = AccessedPointer(store);
  const Inst* base = BaseOf(pointer);
  if (!IsOfTheInvocation(base)) return false;
  if (base->op() == spv::OpVariable && !reads.IsRead(base)) return true;
  for (; IsAccessChain(pointer->op()); pointer = ChainOp(pointer).base()) {
    if (!reads.IsRead(Pointee(ChainOp(pointer).base()->type()), ChainOp(pointer).indices())) return true;
  }
  return false;
}

}  // namespace

bool RemoveUnreadStores(Module& module) {
  const Reads reads(module);
  bool changed = false;
  for (Inst* write : reads.writes()) {
    if (write->op() == spv::OpStore) {
      if (IsInVain(reads, write)) write->Erase();
    } else if (write->op() == spv::OpCompositeInsert) {
      if (!reads.IsRead(write->type(), InsertOp(write).indices())) write->ReplaceWith(InsertOp(write).composite());
    } else {
      for (uint32_t member = 0; IsStruct(write->type()) && member < write->size(); ++member) {
        const Inst* part = write->arg(member);
        // A narrow number may have no undefined value.
        const bool is_word =
            IsScalar(ScalarOf(part->type())) && (IsBool(ScalarOf(part->type())) || BitWidth(part->type()) >= 32);
        if (!part->parent() || !is_word || reads.IsRead(write->type(), member)) continue;
        write->set_operand(member, module.Undef(part->type()));
        changed = true;
      }
    }
    changed |= !write->parent();
  }
  return changed;
}

}  // namespace spvlegal
