#include "passes/synchronization/synchronization.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/grammar/grammar.h"
#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint32_t kAcquire = spv::MemorySemanticsAcquireMask;
constexpr uint32_t kRelease = spv::MemorySemanticsReleaseMask;
constexpr uint32_t kAcquireRelease = spv::MemorySemanticsAcquireReleaseMask;
constexpr uint32_t kSequential = spv::MemorySemanticsSequentiallyConsistentMask;
constexpr uint32_t kBuffers = spv::MemorySemanticsUniformMemoryMask;
constexpr uint32_t kShared = spv::MemorySemanticsWorkgroupMemoryMask;
constexpr uint32_t kImages = spv::MemorySemanticsImageMemoryMask;
constexpr uint32_t kVulkanStorage = kBuffers | kShared | kImages | spv::MemorySemanticsOutputMemoryMask;
constexpr uint32_t kAvailable = spv::MemorySemanticsMakeAvailableMask;
constexpr uint32_t kVisible = spv::MemorySemanticsMakeVisibleMask;
constexpr uint32_t kVolatile = spv::MemorySemanticsVolatileMask;
// The number of memory_order_seq_cst.
constexpr uint32_t kClangSequential = 5;
// Allowed, and without meaning.
constexpr uint32_t kIgnored =
    uint32_t{spv::MemorySemanticsSubgroupMemoryMask} | spv::MemorySemanticsAtomicCounterMemoryMask;

struct Ordering {
  // What is not constant may be the strongest.
  explicit Ordering(const Inst* operand) {
    const auto bits = static_cast<uint32_t>(ConstantBits(operand).value_or(kSequential | kBuffers | kShared | kImages));
    acquires = (bits & (kAcquire | kAcquireRelease | kSequential)) != 0;
    releases = (bits & (kRelease | kAcquireRelease | kSequential)) != 0;
    is_sequential = (bits & kSequential) != 0;
    storage = (bits & kVulkanStorage) | ((bits & spv::MemorySemanticsCrossWorkgroupMemoryMask) != 0 ? kBuffers : 0);
    flags = bits & (kAvailable | kVisible | kVolatile | kIgnored);
  }

  bool orders() const { return acquires || releases; }

  uint32_t Bits() const {
    if (!orders()) return flags & (kVolatile | kIgnored);
    const uint32_t one_way = acquires ? kAcquire : kRelease;
    const uint32_t unfit = (acquires ? 0 : kVisible) | (releases ? 0 : kAvailable);
    return (acquires && releases ? kAcquireRelease : one_way) | storage | (flags & ~unfit);
  }

  bool acquires;
  bool releases;
  bool is_sequential;
  uint32_t storage;
  uint32_t flags;
};

// The variable that a legal pointer leads into, or a parameter.
Inst* RootOf(Inst* pointer) {
  while (IsAccessChain(pointer->op()) || pointer->op() == spv::OpCopyObject) pointer = SourceOf(pointer);
  return pointer;
}

// Whether a mask of memory or image operands may give it a scope.
bool IsAccess(spv::Op op) {
  return op == spv::OpLoad || op == spv::OpStore || op == spv::OpCooperativeMatrixLoadKHR ||
         op == spv::OpCooperativeMatrixStoreKHR || op == spv::OpCooperativeMatrixLoadNV ||
         op == spv::OpCooperativeMatrixStoreNV || op == spv::OpImageRead || op == spv::OpImageSparseRead ||
         op == spv::OpImageWrite;
}

class Synchronization {
 public:
  explicit Synchronization(PassContext& context) : context_(context), module_(context.module()) {}

  bool Run() {
    module_.ForEachInst([&](Inst* inst) {
      if (inst->op() == spv::OpControlBarrier) {
        LegalizeControlBarrier(inst);
      } else if (inst->op() == spv::OpMemoryBarrier) {
        LegalizeMemoryBarrier(inst);
      } else if (IsAccess(inst->op())) {
        LegalizeAccess(inst);
      } else if (inst->op() >= spv::OpAtomicLoad && IsAtomic(inst->op())) {
        LegalizeAtomic(inst);
      }
    });
    if (module_.semantics.has_opencl_ordering && any_orders_) {
      for (const EntryPoint& entry : module_.entry_points) MarkCoherent(entry.function);
    }
    return changed_;
  }

 private:
  void Set(Inst* inst, uint32_t position, uint32_t value) {
    if (ConstantBits(inst->arg(position)) == value && BitWidth(inst->arg(position)->type()) == 32) return;
    inst->set_operand(position, module_.U32(value));
    changed_ = true;
  }

  void SetSemantics(Inst* inst, uint32_t position, const Ordering& semantics) {
    Set(inst, position, semantics.Bits());
    if ((semantics.Bits() & (kBuffers | kImages)) != 0) any_orders_ = orders_[inst->function()] = true;
  }

  bool LacksSubgroups() const { return context_.options().target.vulkan_minor == 0; }

  // If not, the output has the older model unless some code needs the newer one.
  bool CanKeepVulkanModel() const {
    return context_.options().target.vulkan_minor > 0 && !context_.options().Forbids(spv::CapabilityVulkanMemoryModel);
  }

  // Tessellation control has it only under the Vulkan model.
  bool HasWorkgroupMemoryScope(spv::ExecutionModel model) const {
    const bool stays_vulkan = module_.memory_model == spv::MemoryModelVulkan && CanKeepVulkanModel();
    return stays_vulkan ? HasWorkgroupScope(model) : HasWorkgroups(model);
  }

  // Whether some entry point that reaches `inst` is of a stage without that scope.
  bool IsBeyondStage(const Inst* inst, uint32_t scope) {
    if (scope != spv::ScopeWorkgroup && scope != spv::ScopeShaderCallKHR) return false;
    const auto [lacking, is_new] = functions_without_.try_emplace(scope);
    for (const EntryPoint& entry : is_new ? std::span(module_.entry_points) : std::span<EntryPoint>()) {
      if (scope == spv::ScopeWorkgroup ? HasWorkgroupMemoryScope(entry.model) : TracesRays(entry.model)) continue;
      for (const Function* function : context_.call_graph().CallTree(entry.function)) lacking->second[function] = true;
    }
    return lacking->second.Get(inst->function());
  }

  // A scope that is not available gives way to a wider one.
  uint32_t MemoryScope(const Inst* inst, const Inst* operand) {
    auto scope = static_cast<uint32_t>(ConstantBits(operand).value_or(spv::ScopeCrossDevice));
    if (scope == spv::ScopeCrossDevice || scope > spv::ScopeShaderCallKHR) return spv::ScopeDevice;
    if (scope == spv::ScopeSubgroup && LacksSubgroups()) scope = spv::ScopeWorkgroup;
    if (IsBeyondStage(inst, scope)) scope = CanKeepVulkanModel() ? spv::ScopeQueueFamily : spv::ScopeDevice;
    return scope == spv::ScopeQueueFamily && !(module_.has_vulkan_model_code && CanKeepVulkanModel())
               ? uint32_t{spv::ScopeDevice}
               : scope;
  }

  void LegalizeAccess(Inst* access) {
    const std::span<const grammar::OperandSpec> specs = grammar::FindOp(access->op())->operands();
    // The mask comes last, and is followed by the operands of its bits, lowest first.
    const auto mask = static_cast<uint32_t>(specs.size() - 1);
    if (mask >= access->size()) return;
    if (access->op() == spv::OpLoad || access->op() == spv::OpStore) MakeVolatileCoherent(access);
    uint32_t position = mask + 1;
    for (uint32_t bits = access->literal(mask); bits != 0; bits &= bits - 1) {
      const grammar::Entry* bit = grammar::FindEnumerant(specs.back().kind, bits & -bits);
      if (!bit || position + bit->operands().size() > access->size()) return;
      for (const grammar::OperandSpec& spec : bit->operands()) {
        // One that is no integer is left for the validator to refuse.
        if (spec.kind == grammar::Kind::kIdScope && IsInt(access->arg(position)->type()))
          Set(access, position, MemoryScope(access, access->arg(position)));
        ++position;
      }
    }
  }

  // An ordering without storage classes comes from a language in which it holds for all memory, or from a barrier
  // whose flags the compiler could not evaluate.
  Ordering BarrierSemantics(const Inst* operand, uint32_t scope) const {
    Ordering semantics(operand);
    semantics.flags &= ~kVolatile;
    if (semantics.orders() && semantics.storage == 0) semantics.storage = kBuffers | kShared | kImages;
    if (!semantics.orders() && semantics.storage != 0) semantics.acquires = semantics.releases = true;
    if (scope == spv::ScopeInvocation) semantics.acquires = semantics.releases = false;
    return semantics;
  }

  void LegalizeControlBarrier(Inst* barrier) {
    if (ConstantBits(ControlBarrierOp(barrier).execution_scope()) != spv::ScopeSubgroup) {
      Set(barrier, ControlBarrierOp::kExecutionScope, spv::ScopeWorkgroup);  // clang repeats the memory scope here.
    } else if (module_.semantics.has_opencl_ordering &&
               LacksSubgroups()) {  // A shader may have them through an extension.
      context_.Error(Code::kTargetLacks, barrier, "Vulkan 1.0 has no barrier for a subgroup");
    } else {
      Set(barrier, ControlBarrierOp::kExecutionScope, spv::ScopeSubgroup);
    }
    uint32_t scope = MemoryScope(barrier, ControlBarrierOp(barrier).memory_scope());
    if (module_.semantics.has_opencl_ordering && scope == spv::ScopeInvocation) scope = spv::ScopeWorkgroup;
    Set(barrier, ControlBarrierOp::kMemoryScope, scope);
    SetSemantics(barrier, ControlBarrierOp::kSemantics, BarrierSemantics(ControlBarrierOp(barrier).semantics(), scope));
  }

  void LegalizeMemoryBarrier(Inst* barrier) {
    uint32_t scope = MemoryScope(barrier, MemoryBarrierOp(barrier).scope());
    // A work-item orders its own image writes and reads with such a fence, which Vulkan has no scope for.
    if (module_.semantics.has_opencl_ordering && scope == spv::ScopeInvocation) scope = spv::ScopeWorkgroup;
    const Ordering semantics = BarrierSemantics(MemoryBarrierOp(barrier).semantics(), scope);
    if (!semantics.orders()) {
      barrier->Erase();
      changed_ = true;
      return;
    }
    // mem_fence has no scope, and programs use it between workgroups.
    Set(barrier, MemoryBarrierOp::kScope,
        module_.semantics.has_opencl_ordering && (semantics.storage & kBuffers) != 0 ? uint32_t{spv::ScopeDevice}
                                                                                     : scope);
    SetSemantics(barrier, MemoryBarrierOp::kSemantics, semantics);
  }

  void LegalizeAtomic(Inst* atomic) {
    const spv::StorageClass storage = StorageOf(AtomicOp(atomic).pointer()->type());
    uint32_t scope = MemoryScope(atomic, AtomicOp(atomic).scope());
    Ordering semantics(AtomicOp(atomic).semantics());
    if (module_.semantics.has_opencl_ordering) {
      // clang gives a load its memory order as the scope, and its scope, a small number, as the semantics.
      const bool is_swapped =
          atomic->op() == spv::OpAtomicLoad && ConstantBits(AtomicOp(atomic).semantics()).value_or(0) - 1 < 4;
      if (is_swapped && !semantics.acquires) semantics.acquires = ConstantBits(AtomicOp(atomic).scope()) != 0U;
      if (is_swapped)
        semantics.is_sequential = ConstantBits(AtomicOp(atomic).scope()).value_or(kClangSequential) >= kClangSequential;
      scope = storage == spv::StorageClassWorkgroup ? spv::ScopeWorkgroup : spv::ScopeDevice;
    }
    if (atomic->op() == spv::OpAtomicCompareExchangeWeak) {
      module_.Rewrite(atomic, spv::OpAtomicCompareExchange, atomic->operands());
      changed_ = true;
    }
    std::optional<Ordering> on_failure;
    if (atomic->op() == spv::OpAtomicCompareExchange) {
      on_failure = Ordering(AtomicOp(atomic).unequal_semantics());
      on_failure->releases = false;
      on_failure->acquires &= scope != spv::ScopeInvocation;
      on_failure->flags = (on_failure->flags & ~kVolatile) | (semantics.flags & kVolatile);
      semantics.acquires |= on_failure->acquires;
      semantics.storage |= on_failure->storage;
      semantics.flags |= on_failure->flags & kVisible;
    }
    semantics.acquires &= atomic->op() != spv::OpAtomicStore && scope != spv::ScopeInvocation;
    semantics.releases &= atomic->op() != spv::OpAtomicLoad && scope != spv::ScopeInvocation;
    if (semantics.storage == 0) {
      semantics.storage = kBuffers | kShared | (storage == spv::StorageClassImage ? kImages : 0);
    }
    Set(atomic, AtomicOp::kScope, scope);
    SetSemantics(atomic, AtomicOp::kSemantics, semantics);
    if (semantics.is_sequential && semantics.orders()) AddFence(atomic, semantics.storage);
    if (!on_failure) return;
    if (on_failure->storage == 0) on_failure->storage = semantics.storage;
    SetSemantics(atomic, AtomicOp::kUnequalSemantics, *on_failure);
  }

  // A store that releases may pass a later load that acquires, which sequential consistency forbids. An operation that
  // does both needs nothing more.
  void AddFence(Inst* atomic, uint32_t storage) {
    if (atomic->op() != spv::OpAtomicLoad && atomic->op() != spv::OpAtomicStore) return;
    Builder b(module_);
    b.Before(atomic->op() == spv::OpAtomicLoad ? atomic : atomic->next());
    b.Emit(spv::OpMemoryBarrier, nullptr, {AtomicOp(atomic).scope(), module_.U32(kAcquireRelease | storage)});
    changed_ = true;
  }

  // Programs poll volatile memory for what other workgroups write, which a cache would hide.
  void MakeVolatileCoherent(Inst* access) {
    MemoryOperands operands = MemoryOperandsOf(access);
    Inst* root = RootOf(AccessedPointer(access));
    if (root->op() != spv::OpVariable || DescriptorKindOf(root) != DescriptorKind::kStorageBuffer) return;
    if ((operands.flags & spv::MemoryAccessVolatileMask) == 0) return;
    changed_ = true;
    if (module_.memory_model != spv::MemoryModelVulkan || !CanKeepVulkanModel()) {
      return module_.Decorate(root, spv::DecorationCoherent);
    }
    Inst*& scope = access->op() == spv::OpLoad ? operands.visible_scope : operands.available_scope;
    if (!scope) scope = module_.U32(spv::ScopeQueueFamily);
    SetMemoryOperands(module_, access, operands);
  }

  // An address has no variable that could be Coherent, and Volatile implies that.
  void MakeVolatile(std::span<Inst* const> accesses) {
    for (Inst* access : accesses) {
      MemoryOperands operands = MemoryOperandsOf(access);
      operands.flags |= spv::MemoryAccessVolatileMask;
      SetMemoryOperands(module_, access, operands);
      changed_ = true;
    }
  }

  // In the GLSL memory model, a barrier passes on only what was written to Coherent variables.
  void MarkCoherent(Function* kernel) {
    const std::vector<Function*> tree = context_.call_graph().CallTree(kernel);
    if (std::ranges::none_of(tree, [&](const Function* function) { return orders_.Get(function); })) return;
    std::vector<Inst*> accessed;
    std::set<std::optional<uint32_t>> written;  // By binding, which the views of one buffer share.
    bool writes_aliased = false;
    std::vector<Inst*> by_address;
    bool writes_by_address = false;
    for (const Function* function : tree) {
      function->ForEachInst([&](Inst* inst) {
        const bool is_atomic = IsAtomic(inst->op());
        if (inst->op() != spv::OpLoad && inst->op() != spv::OpStore && !is_atomic) return;
        if (IsDeviceAddress(AccessedPointer(inst)->type())) {
          if (!is_atomic) by_address.push_back(inst);
          writes_by_address |= inst->op() != spv::OpLoad;
          return;
        }
        Inst* root = RootOf(AccessedPointer(inst));
        if (root->op() != spv::OpVariable || StorageOf(root) != spv::StorageClassStorageBuffer) return;
        accessed.push_back(root);
        if (inst->op() == spv::OpLoad || inst->op() == spv::OpAtomicLoad) return;
        written.insert(root->DecorationValue(spv::DecorationBinding));
        writes_aliased |= root->Has(spv::DecorationAliased);
      });
    }
    if (writes_by_address) MakeVolatile(by_address);
    for (Inst* buffer : accessed) {
      const bool may_change = written.contains(buffer->DecorationValue(spv::DecorationBinding)) ||
                              (writes_aliased && buffer->Has(spv::DecorationAliased));
      if (!may_change || buffer->Has(spv::DecorationCoherent)) continue;
      module_.Decorate(buffer, spv::DecorationCoherent);
      changed_ = true;
    }
  }

  PassContext& context_;
  Module& module_;
  InstMap<bool> orders_;                                 // By function: it orders accesses to buffers or images.
  std::map<uint32_t, InstMap<bool>> functions_without_;  // By scope.
  bool any_orders_ = false;
  bool changed_ = false;
};

}  // namespace

bool LegalizeSynchronization(PassContext& context) { return Synchronization(context).Run(); }

}  // namespace spvlegal
