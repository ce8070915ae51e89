#include "passes/target/version.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/ir/workgroup_size.h"
#include "core/limits.h"
#include "core/transform/retype.h"
#include "passes/target/buffer_block.h"
#include "passes/target/vulkan_features.h"

namespace spvlegal {
namespace {

// Past this many parts, a later version is better than a copy part by part.
constexpr uint64_t kPartsToSpellOut = 1024;
constexpr uint32_t kExtendMask = uint32_t{spv::ImageOperandsSignExtendMask} | spv::ImageOperandsZeroExtendMask;

uint64_t CountParts(const Inst* type) {
  if (IsArray(type)) return std::min(PartCount(type).value_or(~0U), uint64_t{~0U}) * CountParts(ElementType(type));
  uint64_t count = IsStruct(type) ? 0 : 1;
  for (uint32_t i = 0; IsStruct(type) && i < type->size() && count <= kPartsToSpellOut; ++i) {
    count += std::min(CountParts(type->arg(i)), kPartsToSpellOut + 1);
  }
  return std::min(count, kPartsToSpellOut + 1);
}

// Without SignExtend or ZeroExtend, the image's sampled type decides.
bool ExtendsAgainstItsType(const Inst* inst, uint32_t mask) {
  const Inst* image = ImageOp(inst).image()->type();
  if (Is(image, spv::OpTypeSampledImage)) image = ElementType(image);
  return (mask & (IsSigned(ImageType(image).sampled_type) ? spv::ImageOperandsZeroExtendMask
                                                          : spv::ImageOperandsSignExtendMask)) != 0;
}

// The first version that has the instruction in this form, if that is later than 1.3 and older ones can do without.
uint32_t VersionOfForm(const Inst* inst) {
  switch (inst->op()) {
    case spv::OpCopyLogical: return SpirvVersion(4);
    case spv::OpSelect: {
      const bool is_per_lane = Lanes(inst->type()) == Lanes(SelectOp(inst).condition()->type());
      return IsComposite(inst->type()) && !(IsVector(inst->type()) && is_per_lane) ? SpirvVersion(4) : 0;
    }
    case spv::OpCopyMemory: return inst->size() > 3 ? SpirvVersion(4) : 0;
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformQuadBroadcast: return IsConstant(GroupOp(inst).after_value()) ? 0 : SpirvVersion(5);
    case spv::OpTerminateInvocation: return SpirvVersion(6);
    default: break;
  }
  const uint32_t position = ImageMaskPosition(inst);
  const uint32_t mask = position != 0 ? inst->literal(position) : 0;
  if ((mask & spv::ImageOperandsNontemporalMask) != 0) return SpirvVersion(6);
  return (mask & kExtendMask) != 0 ? SpirvVersion(4) : 0;
}

bool IsHardToSpellOut(const Inst* inst) {
  if (inst->op() == spv::OpCopyLogical || inst->op() == spv::OpSelect) {
    return CountParts(inst->type()) > kPartsToSpellOut;
  }
  const uint32_t position = ImageMaskPosition(inst);
  return position != 0 && ExtendsAgainstItsType(inst, inst->literal(position));
}

Inst* SelectByParts(Builder& b, Inst* condition, Inst* if_true, Inst* if_false) {
  Inst* type = if_true->type();
  if (IsVector(type)) condition = b.Splat(b.module().VectorType(condition->type(), Lanes(type)), condition);
  if (IsVector(type) || !IsComposite(type)) return b.Select(condition, if_true, if_false);
  std::vector<Operand> parts;
  for (uint32_t i = 0; i < PartCount(type); ++i) {
    Inst* true_part = b.Extract(if_true, i);
    parts.emplace_back(SelectByParts(b, condition, true_part, b.Extract(if_false, i)));
  }
  return b.Construct(type, parts);
}

// An array that cannot be spelled out takes a loop.
Inst* CopyByParts(Builder& b, Inst* type, Inst* value) {
  if (value->type() == type || !IsAggregate(type) || IsRuntimeArray(type)) return b.Reshape(type, value);
  if (CountParts(type) <= kPartsToSpellOut) return b.Reshape(type, value);
  if (const uint64_t count = PartCount(type).value_or(UINT64_MAX); count <= limits::kValueParts) {
    std::vector<Operand> parts;
    parts.reserve(count);
    for (uint32_t i = 0; i < count; ++i) parts.emplace_back(CopyByParts(b, PartType(type, i), b.Extract(value, i)));
    return b.Construct(type, parts);
  }
  return b.MapElements(type, value, [&](Inst* element) { return CopyByParts(b, ElementType(type), element); });
}

// A branch costs the same for any size, and needs no fixed length.
Inst* SelectByBranch(Builder& b, Inst* select) {
  return b.IfElse(
      SelectOp(select).condition(), [&] { return SelectOp(select).if_true(); },
      [&] { return SelectOp(select).if_false(); });
}

// Before 1.5 the index is a constant. A shuffle would need a feature that a device with quads may lack.
Inst* BroadcastEachOfQuad(Builder& b, const Inst* broadcast) {
  Module& module = b.module();
  const auto from = [&](uint32_t lane) {
    return b.Emit(broadcast->op(), broadcast->type(),
                  {GroupOp(broadcast).scope(), GroupOp(broadcast).value(), module.U32(lane)});
  };
  Inst* index = GroupOp(broadcast).after_value();
  Inst* result = from(0);
  for (uint32_t lane = 1; lane < 4; ++lane) {
    Inst* value = from(lane);
    result = SelectByParts(b, b.Compare(spv::OpIEqual, index, module.Int(index->type(), lane)), value, result);
  }
  return result;
}

// Before 1.4 one mask of memory operands serves both pointers.
void KeepOneMask(Builder& b, Inst* copy) {
  if (!CopyOperandsOf(copy).has_two_masks) return;
  Inst* load = b.Load(CopyOp(copy).source());
  SplitCopy(b.module(), copy, load, load);
}

void SpellOut(Module& module, Inst* inst) {
  Builder b(module);
  b.Before(inst);
  switch (inst->op()) {
    case spv::OpCopyLogical: return b.Replace(inst, CopyByParts(b, inst->type(), SourceOf(inst)));
    case spv::OpSelect:
      return b.Replace(inst, IsHardToSpellOut(inst)
                                 ? SelectByBranch(b, inst)
                                 : SelectByParts(b, SelectOp(inst).condition(), SelectOp(inst).if_true(),
                                                 SelectOp(inst).if_false()));
    case spv::OpCopyMemory: return KeepOneMask(b, inst);
    case spv::OpGroupNonUniformBroadcast: return module.Rewrite(inst, spv::OpGroupNonUniformShuffle, inst->operands());
    case spv::OpGroupNonUniformQuadBroadcast: return b.Replace(inst, BroadcastEachOfQuad(b, inst));
    case spv::OpTerminateInvocation:
      if (std::ranges::count(module.extensions, "SPV_KHR_terminate_invocation") == 0) {
        module.Rewrite(inst, spv::OpKill, {});
      }
      return;
    default: break;
  }
  const uint32_t position = ImageMaskPosition(inst);
  uint32_t mask = inst->literal(position) & ~uint32_t{spv::ImageOperandsNontemporalMask};
  if (module.version < SpirvVersion(4) && !ExtendsAgainstItsType(inst, mask)) mask &= ~kExtendMask;
  inst->set_operand(position, Lit(mask));
}

// Shaders got OpUConvert on specialization constants with 1.4.
void SpellOutConstantConversions(PassContext& context) {
  Module& module = context.module();
  std::vector<Replacement> replacements;
  for (size_t i = 0, count = module.interned().size(); i < count; ++i) {
    Inst* constant = module.interned()[i];
    if (constant->op() != spv::OpSpecConstantOp || ConstantOp(constant).op() != spv::OpUConvert) continue;
    Inst* type = constant->type();
    Inst* source = ConstantOp(constant).operands().front().id();
    Inst* extended = module.Intern(spv::OpSpecConstantOp, type, {Lit(spv::OpSConvert), source});
    Inst* mask = module.Int(type, LowBits(BitWidth(source->type())));
    replacements.push_back({constant, module.Intern(spv::OpSpecConstantOp, type,
                                                    {Lit(spv::OpBitwiseAnd), extended, mask}, constant->attributes())});
  }
  ReplaceGlobals(context, replacements);
}

// The axes of LocalSizeId may each have an integer type of their own, but drivers want a WorkgroupSize of three u32.
Inst* AsUnsigned(Module& module, Inst* axis) {
  Inst* u32 = module.U32Type();
  if (const std::optional<uint64_t> bits = ConstantBits(axis)) return module.Int(u32, *bits);
  if (axis->type() == u32) return axis;
  if (BitWidth(axis->type()) != 32) return module.Intern(spv::OpSpecConstantOp, u32, {Lit(spv::OpUConvert), axis});
  return module.Intern(spv::OpSpecConstantOp, u32, {Lit(spv::OpIAdd), axis, module.U32(0)});
}

// Vulkan has LocalSizeId from 1.3 on. Before, only the module's one WorkgroupSize constant can be specialized.
void ReplaceLocalSizeIds(PassContext& context) {
  Module& module = context.module();
  const EntryPoint* specialized = nullptr;
  std::vector<Operand> size;
  const auto size_of = [&](const ExecutionMode& mode) {
    std::vector<Operand> axes = mode.operands;
    for (Operand& axis : axes) axis = axis.is_id() ? AsUnsigned(module, axis.id()) : module.U32(axis.literal());
    return axes;
  };
  for (const EntryPoint& entry : module.entry_points) {
    const ExecutionMode* mode = entry.FindMode(spv::ExecutionModeLocalSizeId);
    if (mode && std::ranges::any_of(mode->operands, [](Operand axis) { return !ConstantBits(axis.id()); })) {
      specialized = &entry;
      size = size_of(*mode);
    }
  }
  if (FindWorkgroupSize(module)) specialized = nullptr;
  for (EntryPoint& entry : module.entry_points) {
    for (ExecutionMode& mode : entry.modes) {
      if (mode.mode != spv::ExecutionModeLocalSizeId && mode.mode != spv::ExecutionModeLocalSize) continue;
      if (specialized && !std::ranges::equal(size_of(mode), size, {}, &Operand::key, &Operand::key)) {
        context.Error(Code::kTargetLacks, entry.function,
                      TargetName(context.options().target) + " lacks LocalSizeId, so `" + specialized->name +
                          "` cannot have a specializable workgroup size that differs from that of `" + entry.name +
                          "`");
      }
      if (mode.mode == spv::ExecutionModeLocalSize) continue;
      mode.mode = spv::ExecutionModeLocalSize;
      for (Operand& axis : mode.operands) axis = Lit(ConstantBits(axis.id()).value_or(1));
    }
  }
  if (specialized) PinWorkgroupSize(module, size);
}

uint32_t VersionForStages(const Module& module) {
  uint32_t version = 0;
  for (const EntryPoint& entry : module.entry_points) {
    const bool is_ray_tracing = entry.model >= spv::ExecutionModelRayGenerationKHR &&
                                entry.model <= spv::ExecutionModelCallableKHR &&
                                !module.Declares(spv::CapabilityRayTracingNV);
    const bool is_mesh = entry.model == spv::ExecutionModelTaskEXT || entry.model == spv::ExecutionModelMeshEXT;
    if (is_ray_tracing || is_mesh) version = SpirvVersion(4);
  }
  for (const std::string& extension : module.extensions) version = std::max(version, VersionForExtension(extension));
  return version;
}

// Before 1.3 the StorageBuffer class is an extension, which only 8-bit storage and variable pointers cannot do without.
bool NeedsStorageBufferClass(const Module& module) {
  return std::ranges::count(module.extensions, "SPV_KHR_storage_buffer_storage_class") != 0 ||
         module.Declares(spv::CapabilityVariablePointers) ||
         module.Declares(spv::CapabilityVariablePointersStorageBuffer) ||
         std::ranges::any_of(module.interned(), [](const Inst* type) { return IsInt(type) && BitWidth(type) == 8; });
}

void FitStorageBuffers(Module& module, uint32_t newest) {
  if (module.version >= SpirvVersion(4)) return MoveStorageBuffers(module, spv::StorageClassStorageBuffer);
  const auto is_storage_buffer = [](const Inst* each) { return StorageOf(each) == spv::StorageClassStorageBuffer; };
  if (module.version == SpirvVersion(3) || std::ranges::none_of(module.variables, is_storage_buffer)) return;
  if (newest >= SpirvVersion(3)) {
    module.version = SpirvVersion(3);
  } else if (!NeedsStorageBufferClass(module)) {
    MoveStorageBuffers(module, spv::StorageClassUniform);
  }
}

}  // namespace

bool FitVersion(PassContext& context) {
  Module& module = context.module();
  const Target& target = context.options().target;
  const uint32_t newest = target.NewestSpirv();
  const uint32_t given = module.version;
  module.version = std::min(std::max(given, VersionForStages(module)), newest);

  // What other passes emit is at most of version 1.4, but for the broadcasts.
  std::vector<Inst*> newer;
  if (module.version < std::max(given, SpirvVersion(4)) || module.Mentions(spv::OpTerminateInvocation) ||
      module.MentionsAny({spv::OpGroupNonUniformBroadcast, spv::OpGroupNonUniformQuadBroadcast})) {
    module.ForEachInst([&](Inst* inst) {
      if (VersionOfForm(inst) > module.version) newer.push_back(inst);
    });
  }
  if (newest >= SpirvVersion(4) && std::ranges::any_of(newer, IsHardToSpellOut)) {
    module.version = std::max(module.version, SpirvVersion(4));
  }
  for (Inst* inst : newer) {
    if (VersionOfForm(inst) > module.version) SpellOut(module, inst);
  }
  FitStorageBuffers(module, newest);
  if (target.vulkan_minor < 3) ReplaceLocalSizeIds(context);
  if (module.version >= SpirvVersion(4)) return true;

  if (module.Mentions(spv::OpSpecConstantOp)) SpellOutConstantConversions(context);
  for (EntryPoint& entry : module.entry_points) {
    std::erase_if(entry.interface, [](const Inst* variable) {
      return StorageOf(variable) != spv::StorageClassInput && StorageOf(variable) != spv::StorageClassOutput;
    });
  }
  return true;
}

}  // namespace spvlegal
