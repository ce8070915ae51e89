#include "passes/target/hints.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"
#include "passes/target/vulkan_features.h"

namespace spvlegal {
namespace {

bool HasExtension(const Module& module, std::string_view name) {
  return std::ranges::count(module.extensions, name) != 0;
}

// A kernel's fast-math flags only relax OpenCL's rules, which is not worth an optional device feature.
bool KeepsFloatControls(const Module& module) { return module.AsksFor(spv::CapabilityFloatControls2); }

bool IsLocalStorage(spv::StorageClass storage) {
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

// The memory whose accesses the Vulkan memory model can order.
bool IsShared(spv::StorageClass storage) {
  return storage == spv::StorageClassUniform || storage == spv::StorageClassWorkgroup ||
         storage == spv::StorageClassImage || storage == spv::StorageClassStorageBuffer ||
         storage == spv::StorageClassPhysicalStorageBuffer;
}

bool HasLocations(spv::StorageClass storage) {
  return storage == spv::StorageClassInput || storage == spv::StorageClassOutput ||
         (storage >= spv::StorageClassCallableDataKHR && storage <= spv::StorageClassShaderRecordBufferKHR) ||
         storage == spv::StorageClassHitObjectAttributeNV || storage == spv::StorageClassHitObjectAttributeEXT ||
         storage == spv::StorageClassTileImageEXT;
}

bool DeclaresMemory(const Inst* inst) {
  return (inst->op() == spv::OpVariable || inst->op() == spv::OpFunctionParameter ||
          inst->op() == spv::OpRawAccessChainNV) &&
         IsPointer(inst->type());
}

bool TakesAccessQualifier(const Inst* inst) {
  if (!DeclaresMemory(inst)) return false;
  const Inst* element = InnermostElement(Pointee(inst->type()));
  switch (StorageOf(inst->type())) {
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer: return inst->op() != spv::OpFunctionParameter;
    case spv::StorageClassUniformConstant:
      return Is(element, spv::OpTypeImage) ? element->literal(5) == 2 : !IsHandle(element);
    default: return false;
  }
}

bool CanPromiseNoWrap(spv::Op op) {
  return op == spv::OpIAdd || op == spv::OpISub || op == spv::OpIMul || op == spv::OpShiftLeftLogical ||
         op == spv::OpSNegate;
}

bool IsStrided(const Inst* pointer_type) {
  const spv::StorageClass storage = StorageOf(pointer_type);
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassPhysicalStorageBuffer ||
         (storage == spv::StorageClassWorkgroup && IsStruct(Pointee(pointer_type)) &&
          Pointee(pointer_type)->Has(spv::DecorationBlock));
}

// Decorations that mean something on some targets only.
bool IsMisplaced(const Inst* inst, const Decoration& decoration) {
  const spv::Decoration kind = decoration.kind;
  if (kind == spv::DecorationLocation || kind == spv::DecorationComponent) {
    if (inst->Has(spv::DecorationBuiltIn, decoration.member)) return true;
  }
  if (decoration.member != kNoMember)
    return kind == spv::DecorationBinding || kind == spv::DecorationDescriptorSet || kind == spv::DecorationArrayStride;
  const bool qualifies_access = kind >= spv::DecorationRestrict && kind <= spv::DecorationNonReadable;
  if (IsHeapPointer(inst->op()) && qualifies_access) return false;
  const bool is_variable = inst->op() == spv::OpVariable;
  switch (kind) {
    case spv::DecorationAliased:
    case spv::DecorationRestrict:
    case spv::DecorationAliasedPointer:
    case spv::DecorationRestrictPointer: return !DeclaresMemory(inst);
    case spv::DecorationCoherent:
    case spv::DecorationVolatile: return !DeclaresMemory(inst) || IsLocalStorage(StorageOf(inst->type()));
    case spv::DecorationNonReadable:
    case spv::DecorationNonWritable: return !TakesAccessQualifier(inst);
    case spv::DecorationBinding:
    case spv::DecorationDescriptorSet:
      return !is_variable || !(DescriptorKindOf(inst) || StorageOf(inst) == spv::StorageClassTileAttachmentQCOM);
    case spv::DecorationCentroid:
    case spv::DecorationFlat:
    case spv::DecorationInvariant:
    case spv::DecorationNoPerspective:
    case spv::DecorationSample:
      return !is_variable || (StorageOf(inst) != spv::StorageClassInput && StorageOf(inst) != spv::StorageClassOutput);
    case spv::DecorationComponent:
    case spv::DecorationLocation: return !is_variable || !HasLocations(StorageOf(inst));
    case spv::DecorationIndex: return !is_variable;
    case spv::DecorationArrayStride:
      return IsPointer(inst) ? !IsStrided(inst) : !IsArray(inst) && inst->op() != spv::OpTypeUntypedPointerKHR;
    case spv::DecorationInputAttachmentIndex:
      return !is_variable || StorageOf(inst) != spv::StorageClassUniformConstant;
    case spv::DecorationRelaxedPrecision: return IsType(inst);
    case spv::DecorationNoSignedWrap: return !CanPromiseNoWrap(inst->op());
    case spv::DecorationNoUnsignedWrap: return !CanPromiseNoWrap(inst->op()) || inst->op() == spv::OpSNegate;
    default: return false;
  }
}

bool IsUnavailableHint(const Module& module, spv::Decoration kind) {
  switch (kind) {
    case spv::DecorationAlignment:
    case spv::DecorationAlignmentId:
    case spv::DecorationCPacked:
    case spv::DecorationConstant:
    case spv::DecorationFuncParamAttr:
    case spv::DecorationGLSLPacked:
    case spv::DecorationGLSLShared:
    case spv::DecorationLinkageAttributes:
    case spv::DecorationMaxByteOffset:
    case spv::DecorationMaxByteOffsetId: return true;
    case spv::DecorationFPFastMathMode: return !KeepsFloatControls(module);
    case spv::DecorationNoSignedWrap:
    case spv::DecorationNoUnsignedWrap:
    case spv::DecorationUniformId: return module.version < SpirvVersion(4);
    // No variable has such a type any more.
    case spv::DecorationBufferBlock: return module.version >= SpirvVersion(4);
    case spv::DecorationCounterBuffer:
    case spv::DecorationUserSemantic:
      return module.version < SpirvVersion(4) && !HasExtension(module, "SPV_GOOGLE_hlsl_functionality1");
    case spv::DecorationUserTypeGOOGLE: return !HasExtension(module, "SPV_GOOGLE_user_type");
    default:
      return kind > spv::DecorationMaxByteOffsetId &&
             IsOpenClVendorName(grammar::EnumerantName(grammar::Kind::kDecoration, kind));
  }
}

// Keeps the bits of the mask at `position` that are core in the module's version and not in `unwanted`, each with its
// operands.
void FilterMask(const Module& module, Inst* inst, uint32_t position, grammar::Kind kind, uint32_t unwanted) {
  uint32_t kept_bits = 0;
  uint32_t from = position + 1;
  uint32_t to = from;
  for (uint32_t bits = inst->literal(position); bits != 0; bits &= bits - 1) {
    const grammar::Entry& bit = *grammar::FindEnumerant(kind, bits & -bits);
    const bool is_available = bit.capabilities().empty() ? bit.first_version <= module.version : VulkanHas(bit);
    const bool keep = is_available && (bit.value & unwanted) == 0;
    if (keep) kept_bits |= bit.value;
    for (size_t i = 0; i < bit.operands().size() && from < inst->size(); ++i, ++from) {
      if (keep) inst->set_operand(to++, inst->operands()[from]);
    }
  }
  inst->set_operand(position, Lit(kept_bits));
  inst->Truncate(kept_bits == 0 && kind == grammar::Kind::kMemoryAccess ? position : to);
}

bool IsHint(const Module& module, spv::ExecutionMode mode) {
  switch (mode) {
    case spv::ExecutionModeContractionOff:
    case spv::ExecutionModeLocalSizeHint:
    case spv::ExecutionModeLocalSizeHintId:
    case spv::ExecutionModeVecTypeHint: return true;
    case spv::ExecutionModeFPFastMathDefault: return !KeepsFloatControls(module);
    default: return IsOpenClVendorName(grammar::EnumerantName(grammar::Kind::kExecutionMode, mode));
  }
}

// The same ones if none goes.
const Attributes* WithoutHints(Module& module, const Inst* inst) {
  const auto goes = [&](const Decoration& each) {
    return IsUnavailableHint(module, each.kind) || IsMisplaced(inst, each);
  };
  if (std::ranges::none_of(inst->decorations(), goes)) return inst->attributes();
  std::vector<Decoration> kept;
  std::ranges::remove_copy_if(inst->decorations(), std::back_inserter(kept), goes);
  return module.NewAttributes({inst->name(), {}, 0, kept});
}

}  // namespace

void StripDecorations(Module& module, Inst* inst) { inst->set_attributes(WithoutHints(module, inst)); }

bool StripGlobalHints(PassContext& context) {
  Module& module = context.module();
  std::vector<Replacement> replacements;
  for (size_t i = 0, count = module.interned().size(); i < count; ++i) {
    Inst* global = module.interned()[i];
    const Attributes* kept = WithoutHints(module, global);
    if (kept == global->attributes()) continue;
    replacements.push_back({global, module.Intern(global->op(), global->type(), global->operands(), kept)});
  }
  ReplaceGlobals(context, replacements);
  return !replacements.empty();
}

void StripControls(const Module& module, Inst* inst) {
  if (inst->op() == spv::OpFunction) {
    FilterMask(module, inst, 0, grammar::Kind::kFunctionControl, 0);
  } else if (inst->op() == spv::OpLoopMerge) {
    constexpr uint32_t kUnrolling =
        uint32_t{spv::LoopControlUnrollMask} | spv::LoopControlPeelCountMask | spv::LoopControlPartialCountMask;
    FilterMask(module, inst, MergeOp::kLoopControl, grammar::Kind::kLoopControl,
               (MergeOp(inst).loop_control() & spv::LoopControlDontUnrollMask) != 0 ? kUnrolling : 0);
  } else if (const uint32_t position = inst->op() == spv::OpLoad ? uint32_t{LoadOp::kMask} : uint32_t{StoreOp::kMask};
             position < inst->size()) {
    const Inst* address = AccessedPointer(inst)->type();
    uint32_t unwanted = IsLogicalPointer(address) ? spv::MemoryAccessAlignedMask : 0;
    if (!IsShared(StorageOf(address))) {
      unwanted |= spv::MemoryAccessNonPrivatePointerMask | spv::MemoryAccessMakePointerAvailableMask |
                  spv::MemoryAccessMakePointerVisibleMask;
    }
    FilterMask(module, inst, position, grammar::Kind::kMemoryAccess, unwanted);
  }
}

void StripExecutionModes(const Module& module, EntryPoint& entry) {
  std::vector<ExecutionMode> kept;
  for (ExecutionMode& mode : entry.modes) {
    const bool is_repeat = std::ranges::any_of(kept, [&](const ExecutionMode& other) {
      return other.mode == mode.mode &&
             std::ranges::equal(other.operands, mode.operands, {}, &Operand::key, &Operand::key);
    });
    if (!is_repeat && !IsHint(module, mode.mode)) kept.push_back(std::move(mode));
  }
  entry.modes = std::move(kept);
}

}  // namespace spvlegal
