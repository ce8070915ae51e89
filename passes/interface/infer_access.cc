#include "passes/interface/infer_access.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/interface/write_order.h"

namespace spvlegal {
namespace {

constexpr uint8_t kRead = 1;
constexpr uint8_t kWrite = 2;
constexpr uint8_t kAnything = kRead | kWrite;

bool IsShared(const Inst* inst) {
  return std::ranges::any_of(inst->decorations(), [](const Decoration& each) {
    return each.kind == spv::DecorationCoherent || each.kind == spv::DecorationVolatile;
  });
}

bool HasFlags(const Inst* inst, uint32_t position, uint32_t flags) {
  return position < inst->size() && (inst->literal(position) & flags) != 0;
}

// What an instruction does to the resource in its operand at `position`.
uint8_t AccessOf(const Inst* inst, uint32_t position) {
  const uint32_t shared_memory = spv::MemoryAccessVolatileMask | spv::MemoryAccessNonPrivatePointerMask;
  const uint32_t shared_texel = spv::ImageOperandsVolatileTexelMask | spv::ImageOperandsNonPrivateTexelMask;
  switch (inst->op()) {
    case spv::OpLoad: return HasFlags(inst, 1, shared_memory) ? kAnything : kRead;
    case spv::OpImageRead:
    case spv::OpImageSparseRead: return HasFlags(inst, 2, shared_texel) ? kAnything : kRead;
    case spv::OpStore:
    case spv::OpImageWrite: return position == 0 ? kWrite : kAnything;
    case spv::OpCopyMemory: return position == 0 ? kWrite : kRead;
    case spv::OpArrayLength:
    case spv::OpImageQueryLevels:
    case spv::OpImageQuerySamples:
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod: return 0;
    default: return kAnything;
  }
}

// What an instruction does through device addresses, which may lead into any Aliased buffer.
uint8_t AccessByAddress(const Inst* inst) {
  const spv::Op op = inst->op();
  const bool is_access = op == spv::OpLoad || op == spv::OpStore || op == spv::OpCopyMemory ||
                         op == spv::OpCooperativeMatrixLoadKHR || op == spv::OpCooperativeMatrixStoreKHR ||
                         IsAtomic(op);
  if (!is_access) return 0;
  uint8_t access = 0;
  for (uint32_t i = 0; i < (op == spv::OpCopyMemory ? 2U : 1U); ++i) {
    if (IsDeviceAddress(inst->arg(i)->type())) access |= AccessOf(inst, i);
  }
  return access;
}

class Inference {
 public:
  explicit Inference(PassContext& context) : context_(context), module_(context.module()) {}

  void Run() {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> by_binding;
    std::vector<Inst*> resources;
    for (Inst* variable : module_.variables) {
      if (!IsWritable(DescriptorKindOf(variable).value_or(DescriptorKind::kOther))) continue;
      const std::pair binding = {variable->DecorationValue(spv::DecorationDescriptorSet).value_or(0),
                                 variable->DecorationValue(spv::DecorationBinding).value_or(0)};
      const uint32_t group = by_binding.try_emplace(binding, by_binding.size() + 1).first->second;
      accesses_.resize(by_binding.size() + 1);
      if (IsShared(variable) || IsShared(InnermostElement(Pointee(variable->type())))) accesses_[group] = kAnything;
      groups_[variable] = group;
      resources.push_back(variable);
    }
    if (resources.empty()) return;
    module_.ForEachInst([&](const Inst* inst) { Visit(inst); });

    uint8_t aliased = 0;
    if (std::ranges::any_of(module_.interned(), IsDeviceAddress)) {
      module_.ForEachInst([&](const Inst* inst) { aliased |= AccessByAddress(inst); });
    }
    for (const Inst* variable : resources) aliased |= variable->Has(spv::DecorationAliased) ? AccessTo(variable) : 0;
    const std::vector<bool> sees_writes = (aliased & kWrite) != 0 ? FindReadsAfterWrites() : std::vector<bool>();
    for (Inst* variable : resources) {
      // A buffer that is read before anything is written cannot tell whether it overlaps another.
      const bool reads_first =
          AccessTo(variable) == kRead && !sees_writes.empty() && !sees_writes[groups_.Get(variable)];
      const uint8_t access = variable->Has(spv::DecorationAliased) && !reads_first ? aliased : AccessTo(variable);
      if ((access & kWrite) == 0) module_.Decorate(variable, spv::DecorationNonWritable);
      if (access == kWrite) module_.Decorate(variable, spv::DecorationNonReadable);
    }
  }

 private:
  uint8_t AccessTo(const Inst* variable) const { return accesses_[groups_.Get(variable)]; }

  // By group. Atomics and coherent loads count as writes, since they can order another invocation's.
  std::vector<bool> FindReadsAfterWrites() {
    std::vector<bool> found(accesses_.size());
    const auto group_of = [&](const Inst* inst) {
      const bool is_access = inst->size() != 0 && inst->operands()[kPointerOperand].is_id() && groups_.Get(inst) == 0;
      return is_access ? groups_.Get(AccessedPointer(inst)) : 0;
    };
    const auto writes = [&](const Inst* inst) {
      const bool synchronizes = inst->op() == spv::OpMemoryBarrier || IsAtomic(inst->op());
      return synchronizes || (group_of(inst) != 0 && (AccessOf(inst, 0) & kWrite) != 0) ||
             (AccessByAddress(inst) & kWrite) != 0;
    };
    ForEachAfterWrite(context_, writes, [&](const Inst* inst) { found[group_of(inst)] = true; });
    return found;
  }

  void Visit(const Inst* inst) {
    const spv::Op op = inst->op();
    if (IsAccessChain(op) || op == spv::OpCopyObject ||
        (op == spv::OpLoad && Is(InnermostElement(inst->type()), spv::OpTypeImage))) {
      if (const uint32_t group = groups_.Get(SourceOf(inst))) groups_[inst] = group;
      return;
    }
    for (uint32_t i = 0; i < inst->size(); ++i) {
      const uint32_t group = inst->operands()[i].is_id() ? groups_.Get(inst->arg(i)) : 0;
      if (group != 0) accesses_[group] |= AccessOf(inst, i);
    }
  }

  PassContext& context_;
  Module& module_;
  InstMap<uint32_t> groups_;  // For a variable, and for the pointers and images that come from it. 0 is none.
  std::vector<uint8_t> accesses_;
};

}  // namespace

bool InferAccess(PassContext& context) {
  Module& module = context.module();
  // A phi of pointers can come before what it merges.
  if (module.Declares(spv::CapabilityVariablePointers) ||
      module.Declares(spv::CapabilityVariablePointersStorageBuffer)) {
    bool merges_pointers = false;
    module.ForEachInst(
        [&](const Inst* inst) { merges_pointers |= inst->op() == spv::OpPhi && IsLogicalPointer(inst->type()); });
    if (merges_pointers) return false;
  }
  Inference(context).Run();
  return true;
}

}  // namespace spvlegal
