#include "passes/target/capabilities.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/limits.h"
#include "passes/target/hints.h"
#include "passes/target/memory_model.h"
#include "passes/target/requirements.h"
#include "passes/target/small_types.h"
#include "passes/target/stage_capabilities.h"
#include "passes/target/stage_limits.h"
#include "passes/target/unlisted_rules.h"
#include "passes/target/vulkan_features.h"

namespace spvlegal {
namespace {

using grammar::Kind;

bool IsEnum(Kind kind) {
  const grammar::Category category = grammar::CategoryOf(kind);
  return category == grammar::Category::kValueEnum || category == grammar::Category::kBitEnum;
}

bool SelectsFeatures(const grammar::OperandSpec& spec) {
  return IsEnum(spec.kind) || spec.kind == Kind::kIdScope || spec.kind == Kind::kIdMemorySemantics;
}

// Visits the code, and each global when code first uses it, so that every need has a place to blame.
class Survey {
 public:
  explicit Survey(PassContext& context)
      : context_(context),
        module_(context.module()),
        requirements_(context),
        rules_(context, requirements_),
        small_types_(requirements_),
        is_seen_(module_.inst_count()) {}

  void Run() {
    requirements_.Need(spv::CapabilityShader, nullptr);
    for (EntryPoint& entry : module_.entry_points) VisitEntryPoint(entry);
    for (Function* function : module_.functions) VisitFunction(function);
    for (Inst* global : module_.variables) Reach(global, global);
    for (Inst* global : module_.pinned) Reach(global, nullptr);
    // A pointer to a struct can come before the struct is complete.
    for (const auto& [type, where] : device_addresses_) small_types_.NoteMemory(StorageOf(type), Pointee(type), where);
    small_types_.Finish();
    CheckStageLimits(context_, stage_limited_);
    ChooseModels();
    requirements_.Declare();
  }

 private:
  // What an opcode calls for, worked out when it is first met.
  struct OpPlan {
    bool is_known = false;
    bool is_refused = false;
    bool has_rules = false;
    bool may_be_stage_limited = false;
    // The operands before this position select no feature.
    uint32_t first_selector = ~0U;
  };

  const OpPlan& PlanFor(const Inst* inst, const Inst* where) {
    if (inst->op() >= plans_.size()) plans_.resize(inst->op() + 1);
    OpPlan& plan = plans_[inst->op()];
    if (std::exchange(plan.is_known, true)) return plan;
    const grammar::Entry* entry = grammar::FindOp(inst->op());
    plan.is_refused = !entry || !VulkanHas(*entry) || entry->last_version < module_.version;
    if (plan.is_refused) return plan;
    requirements_.Use(*entry, where);
    plan.has_rules = UnlistedRules::AppliesTo(inst->op());
    plan.may_be_stage_limited = inst->op() == spv::OpControlBarrier || IsStageLimited(inst);
    const auto selector = std::ranges::find_if(entry->operands(), SelectsFeatures);
    if (selector != entry->operands().end()) plan.first_selector = selector - entry->operands().begin();
    return plan;
  }

  void VisitEntryPoint(EntryPoint& entry) {
    Use(Kind::kExecutionModel, entry.model, entry.function);
    if (!entry.function->parameters().empty() || !IsVoid(entry.function->type())) {
      context_.Error(Code::kUnsupported, entry.function, DescribeEntryPoint(entry) + " has parameters or a result");
    }
    NeedStageCapabilities(context_, entry, requirements_);
    StripExecutionModes(module_, entry);
    for (const ExecutionMode& mode : entry.modes) {
      Use(Kind::kExecutionMode, mode.mode, entry.function);
      if (std::ranges::any_of(mode.operands, &Operand::is_id)) {
        requirements_.Use(*grammar::FindOp(spv::OpExecutionModeId), entry.function);
      }
      ReachAll(mode.operands, entry.function);
    }
  }

  void VisitFunction(Function* function) {
    StripControls(module_, function);
    for (Block* block : function->blocks()) {
      if (!block->decorations().empty()) VisitDecorations(block, function);
      for (Inst* inst = block->first(); inst; inst = inst->next()) VisitCode(inst);
    }
    VisitCode(function);
    for (Inst* parameter : function->parameters()) VisitCode(parameter);
  }

  void VisitCode(Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpLoad || op == spv::OpStore || op == spv::OpLoopMerge) StripControls(module_, inst);
    if (op == spv::OpSwitch)
      CheckCount(std::ranges::count_if(inst->operands(), &Operand::is_id) - 2, "cases of a switch", inst);
    if (inst->type()) Reach(inst->type(), inst);
    ReachAll(inst->operands(), inst);
    Visit(inst, inst);
  }

  void ReachAll(std::span<const Operand> operands, const Inst* where) {
    for (const Operand& operand : operands) {
      if (operand.is_id() && !operand.id()->parent() && operand.id()->op() != spv::OpFunction)
        Reach(operand.id(), where);
    }
  }

  void Reach(Inst* global, const Inst* where) {
    if (!is_seen_.Get(global)) VisitGlobals(global, where);
  }

  // Operands first, on an explicit stack: chains of specialization constants can be long.
  void VisitGlobals(Inst* root, const Inst* where) {
    std::vector<std::pair<Inst*, bool>> stack = {{root, false}};
    while (!stack.empty()) {
      const auto [global, is_expanded] = stack.back();
      stack.pop_back();
      if (is_expanded) {
        VisitGlobal(global, where);
      } else if (global->op() != spv::OpFunction && !std::exchange(is_seen_[global], true)) {
        stack.emplace_back(global, true);
        if (global->type()) stack.emplace_back(global->type(), false);
        for (const Operand& operand : global->operands()) {
          if (operand.is_id()) stack.emplace_back(operand.id(), false);
        }
      }
    }
  }

  void VisitGlobal(Inst* global, const Inst* where) {
    if (IsStruct(global)) CheckCount(global->size(), "members of a struct", where);
    if (IsType(global)) small_types_.NoteType(global, where);
    if (IsDeviceAddress(global)) device_addresses_.emplace_back(global, where);
    rules_.VisitGlobal(global, where);
    Visit(global, where);
  }

  // What holds for code and globals alike.
  void Visit(Inst* inst, const Inst* where) {
    if (inst->attributes()) VisitDecorations(inst, where);
    const OpPlan plan = PlanFor(inst, where);
    if (plan.is_refused) return Refuse(where, inst->op() == kOpAbort ? "Abort" : grammar::OpName(inst->op()));
    if (plan.first_selector < inst->size()) {
      VisitOperands(grammar::FindOp(inst->op())->operands(), inst->operands(), where);
    }
    if (plan.has_rules) rules_.VisitCode(inst);
    if (plan.may_be_stage_limited && IsStageLimited(inst)) stage_limited_.push_back(inst);
    if (IsLogicalPointer(inst->type())) rules_.VisitPointer(inst, where);
    if (!small_types_.any()) return;
    small_types_.NoteValue(inst, where);
    if (inst->op() == spv::OpVariable) small_types_.NoteMemory(StorageOf(inst), Pointee(inst->type()), where);
    if (inst->op() == spv::OpBufferPointerEXT && IsPointer(inst->type())) {
      small_types_.NoteMemory(StorageOf(inst->type()), Pointee(inst->type()), where);
    }
  }

  void VisitDecorations(Inst* inst, const Inst* where) {
    StripDecorations(module_, inst);
    for (const Decoration& decoration : inst->decorations()) {
      const spv::Decoration kind = decoration.kind;
      if (kind == kMemberName) continue;
      Use(Kind::kDecoration, kind, where);
      ReachAll(decoration.operands, where);
      if (decoration.member == kNoMember && std::ranges::any_of(decoration.operands, &Operand::is_id)) {
        requirements_.Use(*grammar::FindOp(spv::OpDecorateId), where);
      }
      if (kind == spv::DecorationBuiltIn) VisitBuiltIn(decoration, where);
      if (kind == spv::DecorationUserTypeGOOGLE) requirements_.Use(*grammar::FindOp(spv::OpDecorateString), where);
      if (kind == spv::DecorationCoherent || kind == spv::DecorationVolatile) older_model_uses_.push_back(where);
    }
  }

  void VisitBuiltIn(const Decoration& decoration, const Inst* where) {
    const uint32_t built_in = decoration.operands[0].literal();
    // gl_PerVertex has these whether they are used or not.
    const bool is_distance = built_in == spv::BuiltInClipDistance || built_in == spv::BuiltInCullDistance;
    if (!is_distance || decoration.member == kNoMember) Use(Kind::kBuiltIn, built_in, where);
  }

  // Follows the grammar for as long as each operand is one word, and returns the operands that are left.
  std::span<const Operand> VisitOperands(std::span<const grammar::OperandSpec> specs, std::span<const Operand> operands,
                                         const Inst* where) {
    for (const grammar::OperandSpec& spec : specs) {
      if (operands.empty() || spec.quantifier == grammar::Quantifier::kAny || spec.kind == Kind::kLiteralString)
        return {};
      const Operand operand = operands.front();
      operands = operands.subspan(1);
      if (operand.is_id()) {
        if (SelectsFeatures(spec)) VisitScopeOrSemantics(spec.kind, ConstantBits(operand.id()).value_or(0), where);
      } else if (grammar::CategoryOf(spec.kind) == grammar::Category::kValueEnum) {
        operands = VisitOperands(Use(spec.kind, operand.literal(), where).operands(), operands, where);
      } else if (grammar::CategoryOf(spec.kind) == grammar::Category::kBitEnum) {
        for (uint32_t bits = operand.literal(); bits != 0; bits &= bits - 1) {
          operands = VisitOperands(Use(spec.kind, bits & -bits, where).operands(), operands, where);
        }
      }
    }
    return operands;
  }

  void VisitScopeOrSemantics(Kind kind, uint64_t value, const Inst* where) {
    constexpr uint32_t kOfVulkanModel = uint32_t{spv::MemorySemanticsOutputMemoryMask} |
                                        spv::MemorySemanticsMakeAvailableMask | spv::MemorySemanticsMakeVisibleMask |
                                        spv::MemorySemanticsVolatileMask;
    if (kind == Kind::kIdScope ? value == spv::ScopeQueueFamily : (value & kOfVulkanModel) != 0) {
      requirements_.Need(spv::CapabilityVulkanMemoryModel, where);
    }
    if (kind == Kind::kIdScope && value == spv::ScopeDevice && !device_scope_) device_scope_ = where;
  }

  const grammar::Entry& Use(Kind kind, uint32_t value, const Inst* where) {
    const grammar::Entry* entry = grammar::FindEnumerant(kind, value);
    if (!entry) InternalError("an operand has a value that SPIR-V does not define");
    if (entry->capabilities().empty() || entry->capabilities()[0] == spv::CapabilityShader || VulkanHas(*entry)) {
      requirements_.Use(*entry, where);
    } else {
      Refuse(where, "`" + std::string(entry->name()) + "`");
    }
    return *entry;
  }

  void ChooseModels() {
    const bool has_addresses = !device_addresses_.empty();
    module_.addressing = has_addresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical;
    // Code that uses nothing of the Vulkan model is promised at least as much by the older one.
    const bool can_keep = context_.options().target.vulkan_minor > 0 &&
                          !context_.options().Forbids(spv::CapabilityVulkanMemoryModel) &&
                          !(device_scope_ && context_.options().Forbids(spv::CapabilityVulkanMemoryModelDeviceScope));
    const bool has_cooperative_matrices =
        requirements_.Needs(spv::CapabilityCooperativeMatrixKHR) ||
        (!module_.from_kernel && module_.Declares(spv::CapabilityCooperativeMatrixKHR));
    // The newer model would need every shared access to be marked.
    const bool was_vulkan = module_.memory_model == spv::MemoryModelVulkan;
    if (has_cooperative_matrices && !was_vulkan && !module_.Declares(spv::CapabilityVulkanMemoryModel)) {
      return context_.Error(Code::kUnsupported, nullptr,
                            "a module with cooperative matrices must use the Vulkan memory model");
    }
    const bool is_vulkan =
        (was_vulkan && can_keep) || requirements_.Needs(spv::CapabilityVulkanMemoryModel) || has_cooperative_matrices;
    module_.memory_model = is_vulkan ? spv::MemoryModelVulkan : spv::MemoryModelGLSL450;
    if (!is_vulkan) return;
    if (!was_vulkan) {
      MakeWorkgroupMemoryCoherent(module_);
      OrderTessellationOutputs(context_);
    }
    requirements_.Need(spv::CapabilityVulkanMemoryModel, nullptr);
    if (device_scope_) requirements_.Need(spv::CapabilityVulkanMemoryModelDeviceScope, device_scope_);
    for (const Inst* where : older_model_uses_) {
      Refuse(where, "under the Vulkan memory model, a Coherent or Volatile decoration");
    }
  }

  void CheckCount(int64_t count, std::string_view what, const Inst* where) {
    if (count <= limits::kMembers) return;
    context_.Error(Code::kLimit, where,
                   std::to_string(count) + " " + std::string(what) + " are past SPIR-V's limit of " +
                       std::to_string(limits::kMembers));
  }

  void Refuse(const Inst* where, std::string_view what) {
    context_.Error(Code::kUnsupported, where, std::string(what) + " has no Vulkan form");
  }

  PassContext& context_;
  Module& module_;
  Requirements requirements_;
  UnlistedRules rules_;
  SmallTypes small_types_;
  InstMap<bool> is_seen_;
  std::vector<OpPlan> plans_;
  std::vector<const Inst*> stage_limited_;
  std::vector<const Inst*> older_model_uses_;
  std::vector<std::pair<const Inst*, const Inst*>> device_addresses_;  // Pointer types, each with its first use.
  const Inst* device_scope_ = nullptr;
};

}  // namespace

bool DeclareCapabilities(PassContext& context) {
  Survey(context).Run();
  return true;
}

}  // namespace spvlegal
