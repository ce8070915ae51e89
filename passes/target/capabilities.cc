#include "passes/target/capabilities.h"

#include <utility>
#include <vector>

#include "core/ir/clspv_host.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/target/clvk_limits.h"
#include "passes/target/feature_walk.h"
#include "passes/target/hints.h"
#include "passes/target/memory_model.h"
#include "passes/target/requirements.h"
#include "passes/target/small_types.h"
#include "passes/target/stage_capabilities.h"
#include "passes/target/unlisted_needs.h"

namespace spvlegal {
namespace {

class Declarer : FeatureWalk {
 public:
  explicit Declarer(PassContext& context)
      : FeatureWalk(context.module()),
        context_(context),
        requirements_(context),
        unlisted_(context.module(), requirements_),
        small_types_(requirements_, IsForClvk(context.module(), context.options())) {}

  void Run() {
    requirements_.Need(spv::CapabilityShader, nullptr);
    Walk();
    // A pointer to a struct can come before the struct is complete.
    for (const auto& [type, where] : device_addresses_) small_types_.NoteMemory(StorageOf(type), Pointee(type), where);
    small_types_.Finish();
    ChooseModels();
    requirements_.Declare();
  }

 private:
  void Prepare(Inst* inst) override {
    if (HasControls(inst->op())) StripControls(module(), inst);
    if (inst->attributes()) StripDecorations(module(), inst);
  }

  void VisitEntryPoint(EntryPoint& entry) override {
    NeedStageCapabilities(context_, entry, requirements_);
    StripExecutionModes(module(), entry);
    if (IsForClvk(module(), context_.options())) CheckModesForClvk(context_, entry);
  }

  void VisitFeature(const grammar::Entry& feature, const Inst* where) override { requirements_.Use(feature, where); }

  void VisitGlobal(const Inst* global, const Inst* where) override {
    if (IsType(global)) small_types_.NoteType(global, where);
    if (IsDeviceAddress(global)) device_addresses_.emplace_back(global, where);
    unlisted_.VisitGlobal(global, where);
  }

  void VisitInst(const Inst* inst, const Inst* where) override {
    unlisted_.VisitInst(inst, where);
    if (!small_types_.any()) return;
    small_types_.NoteValue(inst, where);
    if (inst->op() == spv::OpVariable) small_types_.NoteMemory(StorageOf(inst), VariableOp(inst).pointee(), where);
    if (IsHeapPointer(inst->op()) && IsPointer(inst->type())) {
      small_types_.NoteMemory(StorageOf(inst->type()), Pointee(inst->type()), where);
    }
  }

  void VisitScopeOrSemantics(grammar::Kind kind, uint64_t value, const Inst* where) override {
    constexpr uint32_t kOfVulkanModel = uint32_t{spv::MemorySemanticsOutputMemoryMask} |
                                        spv::MemorySemanticsMakeAvailableMask | spv::MemorySemanticsMakeVisibleMask |
                                        spv::MemorySemanticsVolatileMask;
    if (kind == grammar::Kind::kIdScope ? value == spv::ScopeQueueFamily : (value & kOfVulkanModel) != 0) {
      requirements_.Need(spv::CapabilityVulkanMemoryModel, where);
    }
    if (kind == grammar::Kind::kIdScope && value == spv::ScopeDevice && !device_scope_) device_scope_ = where;
  }

  void ChooseModels() {
    const bool has_addresses = !device_addresses_.empty();
    module().addressing = has_addresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical;
    // Code that uses nothing of the Vulkan model is promised at least as much by the older one.
    const bool can_keep = context_.options().target.vulkan_minor > 0 &&
                          !context_.options().Forbids(spv::CapabilityVulkanMemoryModel) &&
                          !(device_scope_ && context_.options().Forbids(spv::CapabilityVulkanMemoryModelDeviceScope));
    const bool has_cooperative_matrices = requirements_.Needs(spv::CapabilityCooperativeMatrixKHR) ||
                                          module().AsksFor(spv::CapabilityCooperativeMatrixKHR);
    // The newer model would need every shared access to be marked.
    const bool was_vulkan = module().memory_model == spv::MemoryModelVulkan;
    if (has_cooperative_matrices && !module().has_vulkan_model_code) {
      return context_.Error(Code::kUnsupported, nullptr,
                            "a module with cooperative matrices must use the Vulkan memory model");
    }
    const bool is_vulkan =
        (was_vulkan && can_keep) || requirements_.Needs(spv::CapabilityVulkanMemoryModel) || has_cooperative_matrices;
    module().memory_model = is_vulkan ? spv::MemoryModelVulkan : spv::MemoryModelGLSL450;
    if (!is_vulkan) return;
    if (!was_vulkan) {
      MakeWorkgroupMemoryCoherent(module());
      OrderTessellationOutputs(context_);
    }
    requirements_.Need(spv::CapabilityVulkanMemoryModel, nullptr);
    if (device_scope_) requirements_.Need(spv::CapabilityVulkanMemoryModelDeviceScope, device_scope_);
  }

  PassContext& context_;
  Requirements requirements_;
  UnlistedNeeds unlisted_;
  SmallTypes small_types_;
  std::vector<std::pair<const Inst*, const Inst*>> device_addresses_;  // Pointer types, each with its first use.
  const Inst* device_scope_ = nullptr;
};

}  // namespace

bool DeclareCapabilities(PassContext& context) {
  Declarer(context).Run();
  return true;
}

}  // namespace spvlegal
