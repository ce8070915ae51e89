#include "passes/kernel/library/groups.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/ir/workgroup_size.h"
#include "passes/kernel/work_item.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// The workgroup size is not known yet, so a larger group takes turns at this many slots.
constexpr uint32_t kSlots = 128;

enum class Identity : uint8_t { kZero, kOne, kAllBits, kLowest, kHighest };

struct Arithmetic {
  spv::Op kernel_op;
  spv::Op vulkan_op;
  spv::Op on_pair;  // A comparison means: the first if it holds, else the second.
  Identity identity;
};

// Truth values are combined as 0 and 1.
constexpr Arithmetic kArithmetic[] = {
    {spv::OpGroupIAdd, spv::OpGroupNonUniformIAdd, spv::OpIAdd, Identity::kZero},
    {spv::OpGroupFAdd, spv::OpGroupNonUniformFAdd, spv::OpFAdd, Identity::kZero},
    {spv::OpGroupIMulKHR, spv::OpGroupNonUniformIMul, spv::OpIMul, Identity::kOne},
    {spv::OpGroupFMulKHR, spv::OpGroupNonUniformFMul, spv::OpFMul, Identity::kOne},
    {spv::OpGroupUMin, spv::OpGroupNonUniformUMin, spv::OpULessThan, Identity::kAllBits},
    {spv::OpGroupSMin, spv::OpGroupNonUniformSMin, spv::OpSLessThan, Identity::kHighest},
    {spv::OpGroupFMin, spv::OpGroupNonUniformFMin, spv::OpFOrdLessThan, Identity::kHighest},
    {spv::OpGroupUMax, spv::OpGroupNonUniformUMax, spv::OpUGreaterThan, Identity::kZero},
    {spv::OpGroupSMax, spv::OpGroupNonUniformSMax, spv::OpSGreaterThan, Identity::kLowest},
    {spv::OpGroupFMax, spv::OpGroupNonUniformFMax, spv::OpFOrdGreaterThan, Identity::kLowest},
    {spv::OpGroupBitwiseAndKHR, spv::OpGroupNonUniformBitwiseAnd, spv::OpBitwiseAnd, Identity::kAllBits},
    {spv::OpGroupBitwiseOrKHR, spv::OpGroupNonUniformBitwiseOr, spv::OpBitwiseOr, Identity::kZero},
    {spv::OpGroupBitwiseXorKHR, spv::OpGroupNonUniformBitwiseXor, spv::OpBitwiseXor, Identity::kZero},
    {spv::OpGroupLogicalAndKHR, spv::OpGroupNonUniformLogicalAnd, spv::OpBitwiseAnd, Identity::kOne},
    {spv::OpGroupLogicalOrKHR, spv::OpGroupNonUniformLogicalOr, spv::OpBitwiseOr, Identity::kZero},
    {spv::OpGroupLogicalXorKHR, spv::OpGroupNonUniformLogicalXor, spv::OpBitwiseXor, Identity::kZero},
    {spv::OpGroupAll, spv::OpGroupNonUniformAll, spv::OpBitwiseAnd, Identity::kOne},
    {spv::OpGroupAny, spv::OpGroupNonUniformAny, spv::OpBitwiseOr, Identity::kZero},
};

const Arithmetic* FindArithmetic(spv::Op op) {
  const Arithmetic* found = std::ranges::find_if(
      kArithmetic, [op](const Arithmetic& each) { return each.kernel_op == op || each.vulkan_op == op; });
  return found == std::end(kArithmetic) ? nullptr : found;
}

Inst* IdentityValue(Module& module, Identity identity, Inst* type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool is_float = IsFloat(ScalarOf(type));
  const uint64_t highest = LowBits(BitWidth(type) - 1);
  switch (identity) {
    case Identity::kOne: return is_float ? module.Float(type, 1) : module.Int(type, 1);
    case Identity::kAllBits: return module.Int(type, ~uint64_t{0});
    case Identity::kLowest: return is_float ? module.Float(type, -kInfinity) : module.Int(type, ~highest);
    case Identity::kHighest: return is_float ? module.Float(type, kInfinity) : module.Int(type, highest);
    default: return module.Int(type, 0);
  }
}

Inst* Combine(Builder& builder, spv::Op op, Inst* a, Inst* b) {
  switch (op) {
    case spv::OpFOrdLessThan: return builder.Glsl(GLSLstd450NMin, a->type(), {a, b});
    case spv::OpFOrdGreaterThan: return builder.Glsl(GLSLstd450NMax, a->type(), {a, b});
    case spv::OpULessThan:
    case spv::OpSLessThan:
    case spv::OpUGreaterThan:
    case spv::OpSGreaterThan: return builder.Select(builder.Compare(op, a, b), a, b);
    default: return builder.Binary(op, a, b);
  }
}

// Whether the module may hold a group instruction of the OpenCL flavour.
bool MentionsKernelGroups(const Module& module) {
  return module.MentionsAny({spv::OpGroupBroadcast, spv::OpSubgroupShuffleINTEL, spv::OpSubgroupShuffleXorINTEL,
                             spv::OpSubgroupShuffleDownINTEL, spv::OpSubgroupShuffleUpINTEL}) ||
         std::ranges::any_of(kArithmetic, [&](const Arithmetic& each) { return module.Mentions(each.kernel_op); });
}

// The three lengths; none if the entry point states no size.
std::vector<Inst*> StatedSize(PassContext& context, const EntryPoint& entry) {
  std::vector<Inst*> axes;
  const ExecutionMode* mode = entry.FindMode(spv::ExecutionModeLocalSize);
  if (!mode) mode = entry.FindMode(spv::ExecutionModeLocalSizeId);
  if (mode) {
    for (const Operand& axis : mode->operands) {
      axes.push_back(axis.is_id() ? axis.id() : context.module().U32(axis.literal()));
    }
  } else if (const auto& size = context.options().workgroup_size) {
    for (const uint32_t length : *size) axes.push_back(context.module().U32(length));
  }
  return axes;
}

// A shader has no variable for its workgroup size. Null unless all its entry points have the same one.
Inst* ShaderWorkgroupSize(PassContext& context) {
  Module& module = context.module();
  if (Inst* size = FindWorkgroupSize(module)) return size;
  std::vector<Inst*> shared;
  for (const EntryPoint& entry : module.entry_points) {
    if (!HasWorkgroups(entry.model)) continue;
    const std::vector<Inst*> axes = StatedSize(context, entry);
    if (axes.empty() || (!shared.empty() && axes != shared)) return nullptr;
    shared = axes;
  }
  const auto differs = [&](const Inst* axis) { return axis->type() != shared.front()->type(); };
  if (shared.empty() || std::ranges::any_of(shared, differs)) return nullptr;
  return module.Composite(module.VectorType(shared.front()->type(), 3),
                          std::vector<Operand>(shared.begin(), shared.end()));
}

class Groups {
 public:
  explicit Groups(PassContext& context) : context_(context), module_(context.module()), builder_(module_) {}

  bool Lower(Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpSubgroupShuffleINTEL || op == spv::OpSubgroupShuffleXorINTEL) {
      enum : uint8_t { kValue, kLane };
      module_.Rewrite(
          inst, op == spv::OpSubgroupShuffleINTEL ? spv::OpGroupNonUniformShuffle : spv::OpGroupNonUniformShuffleXor,
          {module_.U32(spv::ScopeSubgroup), inst->arg(kValue), inst->arg(kLane)});
      return true;
    }
    if (op == spv::OpSubgroupShuffleDownINTEL || op == spv::OpSubgroupShuffleUpINTEL) {
      builder_.Before(inst).Replace(inst, ShuffleAcross(inst));
      return true;
    }
    if (op == spv::OpSubgroupBlockReadINTEL || op == spv::OpSubgroupBlockWriteINTEL) {
      if (module_.from_kernel) builder_.Before(inst).Replace(inst, MoveBlock(inst));
      return module_.from_kernel;
    }
    const bool is_broadcast = op == spv::OpGroupBroadcast || op == spv::OpGroupNonUniformBroadcast;
    const Arithmetic* arithmetic = op >= spv::OpGroupAll ? FindArithmetic(op) : nullptr;
    if (!is_broadcast && !arithmetic) return false;
    builder_.Before(inst);
    const uint64_t scope = ConstantBits(GroupOp(inst).scope()).value_or(spv::ScopeMax);
    if (!module_.from_kernel) {
      const bool is_vulkans = op == (arithmetic ? arithmetic->vulkan_op : spv::OpGroupNonUniformBroadcast);
      const bool is_amds =
          scope != spv::ScopeWorkgroup && std::ranges::count(module_.extensions, "SPV_AMD_shader_ballot") != 0;
      if (is_vulkans || is_amds || (scope == spv::ScopeWorkgroup && !PrepareShader(inst))) return false;
    }
    const bool is_vote = !is_broadcast && inst->size() == 2;
    const uint32_t operation =
        is_broadcast || is_vote ? uint32_t{spv::GroupOperationReduce} : inst->literal(GroupOp::kOperation);
    if (scope == spv::ScopeSubgroup) {
      if (is_broadcast) {
        LowerSubgroupBroadcast(inst);
      } else {
        module_.Rewrite(inst, arithmetic->vulkan_op, inst->operands());
      }
    } else if (scope != spv::ScopeWorkgroup || operation > spv::GroupOperationExclusiveScan) {
      context_.Error(Code::kUnsupported, inst, "this group operation has no Vulkan form at its scope");
    } else if (is_broadcast) {
      builder_.Replace(
          inst, FromNumber(inst->type(), Broadcast(ToNumber(GroupOp(inst).value()), GroupOp(inst).after_value())));
    } else {
      Inst* value = ToNumber(GroupOp(inst).value());
      Function* scan = ScanFunction(*arithmetic, static_cast<spv::GroupOperation>(operation), value->type());
      builder_.Replace(inst, FromNumber(inst->type(), builder_.Call(scan, {value})));
    }
    return true;
  }

 private:
  bool PrepareShader(const Inst* operation) {
    if (!shader_size_) shader_size_ = ShaderWorkgroupSize(context_);
    if (!shader_size_) {
      context_.Error(Code::kUnsupported, operation,
                     "a shader's operation on its workgroup needs one workgroup size for all entry points; "
                     "use --entry or --workgroup-size");
      return false;
    }
    // If other code needs the Vulkan model, it comes back with the accesses to the slots marked as shared.
    module_.memory_model = spv::MemoryModelGLSL450;
    return true;
  }

  Inst* WorkgroupSize(Builder& builder) {
    if (!shader_size_) return built_ins_.Load(builder, spv::BuiltInWorkgroupSize);
    return builder.ResizeInt(module_.VectorType(module_.U32Type(), 3), shader_size_);
  }

  // Intel's shuffles up and down see two values of each lane as one row, twice as long as the subgroup.
  Inst* ShuffleAcross(const Inst* shuffle) {
    enum : uint8_t { kLower, kUpper, kDelta };
    Inst* size =
        built_ins_.Load(builder_, module_.from_kernel ? spv::BuiltInSubgroupMaxSize : spv::BuiltInSubgroupSize);
    Inst* lane = built_ins_.Load(builder_, spv::BuiltInSubgroupLocalInvocationId);
    Inst* delta = Id(shuffle->arg(kDelta));
    if (shuffle->op() == spv::OpSubgroupShuffleUpINTEL) delta = builder_.Binary(spv::OpISub, size, delta);
    Inst* place = builder_.Binary(spv::OpIAdd, lane, delta);
    Inst* source = builder_.Binary(spv::OpBitwiseAnd, place, builder_.Binary(spv::OpISub, size, 1));
    const auto fetch = [&](uint32_t half) {
      return builder_.Emit(
          spv::OpGroupNonUniformShuffle, shuffle->type(),
          {module_.U32(spv::ScopeSubgroup), builder_.Bitcast(shuffle->type(), shuffle->arg(half)), source});
    };
    Inst* lower = fetch(kLower);
    Inst* upper = fetch(kUpper);
    Inst* is_lower = builder_.Splat(module_.VectorType(module_.BoolType(), Lanes(shuffle->type())),
                                    builder_.Compare(spv::OpULessThan, place, size));
    return builder_.Select(is_lower, lower, upper);
  }

  // Each invocation moves one column of a block whose rows are as long as the subgroup.
  Inst* MoveBlock(const Inst* move) {
    enum : uint8_t { kPointer, kValue };
    Inst* type = move->type() ? move->type() : move->arg(kValue)->type();
    Inst* block = builder_.CastPointer(move->arg(kPointer), ScalarOf(type));
    Inst* size = built_ins_.Load(builder_, spv::BuiltInSubgroupMaxSize);
    Inst* lane = built_ins_.Load(builder_, spv::BuiltInSubgroupLocalInvocationId);
    std::vector<Operand> moves;
    for (uint32_t row = 0; row < Lanes(type); ++row) {
      Inst* index = builder_.Binary(spv::OpIAdd, builder_.Binary(spv::OpIMul, size, row), lane);
      Inst* element = builder_.Emit(spv::OpPtrAccessChain, block->type(), {block, index});
      if (move->type()) {
        moves.emplace_back(builder_.Load(element));
      } else {
        Inst* value = move->arg(kValue);
        moves.emplace_back(builder_.Store(element, IsVector(type) ? builder_.Extract(value, row) : value));
      }
    }
    return move->type() && IsVector(type) ? builder_.Construct(type, moves) : moves.back().id();
  }

  Inst* Id(Inst* id) { return builder_.ResizeInt(module_.VectorType(module_.U32Type(), Lanes(id->type())), id); }

  // Vulkan's broadcast wants a constant lane before SPIR-V 1.5.
  void LowerSubgroupBroadcast(Inst* inst) {
    Inst* lane = Id(GroupOp(inst).after_value());
    module_.Rewrite(inst, ConstantBits(lane) ? spv::OpGroupNonUniformBroadcast : spv::OpGroupNonUniformShuffle,
                    {GroupOp(inst).scope(), GroupOp(inst).value(), lane});
  }

  Inst* ToNumber(Inst* value) {
    if (!IsBool(ScalarOf(value->type()))) return value;
    Inst* type = module_.VectorType(module_.U32Type(), Lanes(value->type()));
    return builder_.Select(value, module_.Int(type, 1), module_.Int(type, 0));
  }

  Inst* FromNumber(const Inst* type, Inst* number) {
    return number->type() == type ? number : builder_.Compare(spv::OpINotEqual, number, module_.Null(number->type()));
  }

  Inst* Slot(Builder& builder, Inst* type, Inst* index) {
    if (!scratch_.Get(type)) {
      Inst* scratch = module_.NewVariable(spv::StorageClassWorkgroup, module_.ArrayType(type, module_.U32(kSlots)));
      module_.SetName(scratch, "work_group_scratch");
      scratch_[type] = scratch;
    }
    return builder.AccessChain(scratch_.Get(type), {index});
  }

  static void Barrier(Builder& builder) { WorkgroupBarrier(builder, spv::MemorySemanticsWorkgroupMemoryMask); }

  Inst* Broadcast(Inst* value, Inst* id) {
    Inst* narrow_id = Id(id);
    Inst* source = LinearId(builder_, narrow_id, WorkgroupSize(builder_));
    Inst* slot = Slot(builder_, value->type(), module_.U32(0));
    builder_.If(builder_.Compare(spv::OpIEqual, built_ins_.Load(builder_, spv::BuiltInLocalInvocationIndex), source),
                [&] { builder_.Store(slot, value); });
    Barrier(builder_);
    Inst* result = builder_.Load(slot);
    Barrier(builder_);
    return result;
  }

  // Leaves in each of the first `count` slots the combination of all up to it, in log2(count) rounds.
  void ScanSlots(Builder& builder, spv::Op op, Inst* value, Inst* slot, Inst* count) {
    Inst* type = value->type();
    Inst* has_slot = builder.Compare(spv::OpULessThan, slot, count);
    builder.If(has_slot, [&] { builder.Store(Slot(builder, type, slot), value); });
    Barrier(builder);
    builder.While(
        {module_.U32(1), value},
        [&](std::span<Inst* const> state) { return builder.Compare(spv::OpULessThan, state[0], count); },
        [&](std::span<Inst*> state) {
          Inst* takes =
              builder.Binary(spv::OpLogicalAnd, has_slot, builder.Compare(spv::OpUGreaterThanEqual, slot, state[0]));
          const auto combined = [&] {
            Inst* earlier = builder.Load(Slot(builder, type, builder.Binary(spv::OpISub, slot, state[0])));
            return Combine(builder, op, earlier, state[1]);
          };
          state[1] = builder.IfElse(takes, combined, [&] { return state[1]; });
          Barrier(builder);
          builder.If(takes, [&] { builder.Store(Slot(builder, type, slot), state[1]); });
          Barrier(builder);
          state[0] = builder.Binary(spv::OpShiftLeftLogical, state[0], 1);
        });
  }

  // Each turn adds the slots that lie before `end`: those are the invocations that count for this one.
  void EmitScan(Builder& builder, const Arithmetic& arithmetic, spv::GroupOperation operation, Inst* value) {
    Inst* index = built_ins_.Load(builder, spv::BuiltInLocalInvocationIndex);
    Inst* total = Volume(builder, WorkgroupSize(builder));
    Inst* end = operation == spv::GroupOperationReduce
                    ? total
                    : builder.Binary(spv::OpIAdd, index, operation == spv::GroupOperationInclusiveScan ? 1 : 0);
    const auto slots_before = [&](Inst* limit, Inst* base) {
      return Combine(builder, spv::OpULessThan, builder.Binary(spv::OpISub, limit, base), module_.U32(kSlots));
    };
    const std::vector<Inst*> last = builder.While(
        {module_.U32(0), IdentityValue(module_, arithmetic.identity, value->type())},
        [&](std::span<Inst* const> state) { return builder.Compare(spv::OpULessThan, state[0], total); },
        [&](std::span<Inst*> state) {
          Inst* base = state[0];
          Inst* count = slots_before(total, base);
          ScanSlots(builder, arithmetic.on_pair, value, builder.Binary(spv::OpISub, index, base), count);
          const auto combined = [&] {
            Inst* slot = Slot(builder, value->type(), builder.Binary(spv::OpISub, slots_before(end, base), 1));
            return Combine(builder, arithmetic.on_pair, state[1], builder.Load(slot));
          };
          state[1] = builder.IfElse(builder.Compare(spv::OpULessThan, base, end), combined, [&] { return state[1]; });
          Barrier(builder);
          state[0] = builder.Binary(spv::OpIAdd, base, kSlots);
        });
    builder.Emit(spv::OpReturnValue, nullptr, {last[1]});
  }

  Function* ScanFunction(const Arithmetic& arithmetic, spv::GroupOperation operation, Inst* type) {
    Function*& function = scans_[{arithmetic.vulkan_op, operation, type->index()}];
    if (function) return function;
    function = module_.NewFunction(type, std::array{type},
                                   operation == spv::GroupOperationReduce ? "work_group_reduce" : "work_group_scan");
    Builder builder(module_);
    EmitScan(builder.StartFunction(function), arithmetic, operation, function->parameters()[0]);
    return function;
  }

  PassContext& context_;
  Module& module_;
  Builder builder_;
  BuiltInLoader built_ins_;
  Inst* shader_size_ = nullptr;
  InstMap<Inst*> scratch_;  // By element type.
  std::map<std::tuple<spv::Op, spv::GroupOperation, uint32_t>, Function*> scans_;
};

}  // namespace

bool LowerGroupOperations(PassContext& context) {
  if (!context.module().from_kernel && !MentionsKernelGroups(context.module())) return false;
  Groups groups(context);
  bool changed = false;
  context.module().ForEachInst([&](Inst* inst) { changed |= groups.Lower(inst); });
  return changed;
}

}  // namespace spvlegal
