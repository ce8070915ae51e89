#include "passes/blame/causes.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <string>

#include "core/analysis/direct_pointers.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/workgroup_size.h"
#include "core/verify/verifier.h"

namespace spvlegal::blame {
namespace {

// Only a resource, or a Block behind a device address, can be without a size.
const Inst* FindUnsizedMemory(const Side& in) {
  TypeContains is_unsized(IsRuntimeArray);
  TypeContains has_pointer(IsLogicalPointer);
  // A struct of resources may hold buffers and unbounded arrays, which the passes take out.
  TypeContains is_resource([&](const Inst* type) { return IsReference(type) || IsBlock(type); });
  TypeContains has_unsized_data([&](const Inst* type) {
    return IsStruct(type) && !IsBlock(type) && std::ranges::any_of(type->operands(), [&](Operand member) {
             return IsRuntimeArray(member.id()) && !is_resource(member.id());
           });
  });
  TypeContains has_reference(IsReference);
  const auto is_unsized_value = [&](const Inst* type) {
    return has_unsized_data(type) || (is_unsized(type) && !has_reference(type));
  };
  const auto is_taken_apart = [&](Inst* type) {
    return !IsBlock(InnermostElement(type)) && is_resource(type) && !has_unsized_data(type);
  };
  return in.Find([&](const Inst* inst) {
    // The untyped instructions that stay in a module with descriptor heaps name their type.
    for (const Operand& operand : inst->block() ? inst->operands() : std::span<const Operand>()) {
      if (!operand.is_id() || !IsAggregate(operand.id())) continue;
      const Inst* type = operand.id();
      if (has_pointer(type) || (IsStruct(type) && is_unsized(type) && !type->Has(spv::DecorationBlock))) return true;
    }
    if (IsDeviceAddress(inst))
      return is_unsized(Pointee(inst)) && IsStruct(Pointee(inst)) && !Pointee(inst)->Has(spv::DecorationBlock);
    if (inst->op() == spv::OpCopyMemory) return is_unsized_value(Pointee(inst->arg(0)->type()));
    if (inst->op() == spv::OpLoad || IsConstant(inst)) return is_unsized_value(inst->type());
    // The verifier does not know what a non-semantic instruction takes and gives.
    if (inst->op() == spv::OpExtInst) {
      return is_unsized(inst->type()) || std::ranges::any_of(inst->operands(), [&](Operand operand) {
               return operand.is_id() && IsPointer(operand.id()) && is_unsized(Pointee(operand.id()));
             });
    }
    if (inst->op() != spv::OpVariable || !is_unsized(Pointee(inst->type()))) return false;
    if (StorageOf(inst) == spv::StorageClassUniformConstant && is_taken_apart(Pointee(inst->type()))) return false;
    return DescriptorKindOf(inst).value_or(DescriptorKind::kOther) == DescriptorKind::kOther;
  });
}

// Only numbers pass between stages.
const Inst* FindOpaqueStageVariable(const Side& in) {
  TypeContains is_opaque(
      [](const Inst* type) { return IsRuntimeArray(type) || !(IsScalar(type) || IsComposite(type)); });
  return in.Find([&](const Inst* inst) { return IsStageVariable(inst) && is_opaque(Pointee(inst->type())); });
}

// Members are built-ins only in a Block, and variables only as inputs or outputs. The passes keep any type of a
// built-in that is right, and rebuild only a kernel's integer ones.
const Inst* FindMisplacedBuiltIn(const Side& in, const Rule& rule) {
  return in.Find([&](const Inst* inst) {
    if (inst->op() != spv::OpVariable) return false;
    const auto has_named = [&](const Inst* target) {
      return std::ranges::any_of(target->decorations(), [&](const Decoration& each) {
        return each.kind == spv::DecorationBuiltIn &&
               (rule.Names(grammar::Kind::kBuiltIn, each.operands[0].literal()) || rule.Names("BuiltIn members") ||
                rule.Names("structure-type member"));
      });
    };
    Inst* type = InnermostElement(Pointee(inst->type()));
    const bool is_rebuilt = in.module().from_kernel && IsInt(ScalarOf(type));
    if (!IsStageVariable(inst)) return has_named(inst) || TypeContains(has_named)(type);
    if (rule.Names("needs to be") && !is_rebuilt) return has_named(inst) || has_named(type);
    // The passes may make a variable of a member, but make up no member.
    if (rule.Names("allows BuiltIn") || rule.Names("doesn't allow BuiltIn")) return has_named(type);
    const auto is_plain = [&](uint32_t member) { return !type->Has(spv::DecorationBuiltIn, member); };
    return has_named(type) &&
           (!type->Has(spv::DecorationBlock) || std::ranges::any_of(std::views::iota(0U, type->size()), is_plain));
  });
}

// spirv-val takes per-patch inputs and outputs for one set, as no stage has both.
const Inst* FindMisplacedPatch(const Side& in) {
  for (const EntryPoint& entry : in.module().entry_points) {
    const auto find_patch = [&](spv::StorageClass storage) {
      const auto found = std::ranges::find_if(entry.interface, [&](const Inst* variable) {
        return StorageOf(variable) == storage && variable->Has(spv::DecorationPatch);
      });
      return found == entry.interface.end() ? nullptr : *found;
    };
    const Inst* input = find_patch(spv::StorageClassInput);
    const Inst* output = find_patch(spv::StorageClassOutput);
    if (input && output) return entry.model == spv::ExecutionModelTessellationEvaluation ? output : input;
  }
  return nullptr;
}

bool LacksLayout(const Inst* type) {
  if (IsArray(type)) return type->DecorationValue(spv::DecorationArrayStride).value_or(0) == 0;
  for (uint32_t i = 0; IsStruct(type) && i < type->size(); ++i) {
    const bool needs_stride = IsMatrix(InnermostElement(type->arg(i)));
    const bool has_order = type->Has(spv::DecorationRowMajor, i) || type->Has(spv::DecorationColMajor, i);
    if (!type->Has(spv::DecorationOffset, i)) return true;
    if (needs_stride && (!has_order || !type->Has(spv::DecorationMatrixStride, i))) return true;
  }
  return false;
}

// What lies behind a device address is the host's, so the passes make up no layout for it.
const Inst* FindAddressWithoutLayout(const Side& in) {
  TypeContains lacks_layout(LacksLayout);
  return in.Find([&](const Inst* inst) {
    if (IsUntypedStep(inst->op())) return !inst->arg(1)->type()->Has(spv::DecorationArrayStride);
    if (IsPtrAccessChain(inst->op())) {
      return IsDeviceAddress(inst->arg(0)->type()) && !inst->arg(0)->type()->Has(spv::DecorationArrayStride);
    }
    return IsDeviceAddress(inst) && lacks_layout(Pointee(inst));
  });
}

// The passes change the widths of integers and the types of addresses, and leave the alignment.
const Inst* FindMisalignedAccess(const Side& in) {
  return in.Find([](const Inst* inst) {
    if ((inst->op() != spv::OpLoad && inst->op() != spv::OpStore) || !IsDeviceAddress(inst->arg(0)->type()))
      return false;
    const uint32_t bits = 8 * MemoryOperandsOf(inst).alignment;
    TypeContains is_wider([bits](const Inst* type) {
      return (IsInt(type) && BitWidth(type) > bits) || (IsDeviceAddress(type) && bits < 64);
    });
    return bits != 0 && is_wider(Pointee(inst->arg(0)->type()));
  });
}

const Inst* FindStepOverBlock(const Side& in) {
  return in.Find([](const Inst* inst) {
    if (IsUntypedStep(inst->op())) return IsBlock(inst->arg(0)) && ConstantBits(inst->arg(2)) != 0U;
    return IsPtrAccessChain(inst->op()) && IsDeviceAddress(inst->type()) && IsBlock(Pointee(inst->arg(0)->type())) &&
           ConstantBits(inst->arg(1)) != 0U;
  });
}

const Inst* FindAddressOfNestedBlock(const Side& in) {
  TypeContains has_block(IsBlock);
  TypeContains nests([&](const Inst* type) {
    return IsBlock(type) &&
           std::ranges::any_of(type->operands(), [&](Operand member) { return has_block(member.id()); });
  });
  return in.Find([&](const Inst* inst) { return IsDeviceAddress(inst) && nests(Pointee(inst)); });
}

const Inst* FindImpossibleNull(const Side& in) {
  TypeContains has_no_null([](const Inst* type) { return IsRuntimeArray(type) || IsHandle(type); });
  return in.Find([&](const Inst* inst) { return inst->op() == spv::OpConstantNull && has_no_null(inst->type()); });
}

const Inst* FindSizeOfOtherWidth(const Side& in) {
  for (const EntryPoint& entry : in.module().entry_points) {
    const ExecutionMode* mode = entry.FindMode(spv::ExecutionModeLocalSizeId);
    if (mode && std::ranges::any_of(mode->operands, [](Operand axis) { return BitWidth(axis.id()->type()) != 32; }))
      return entry.function;
  }
  return nullptr;
}

// The verifier overlooks signs, which matter only if the instruction outlives the passes.
const Inst* FindSignedResult(const Side& in, const Rule& rule) {
  // The OpenCL flavour has no signed types at all.
  if (in.module().from_kernel) return in.Find(IsSigned);
  TypeContains is_signed(IsSigned);
  return in.Find([&](const Inst* inst) { return rule.EndsIn(inst->op()) && is_signed(inst->type()); });
}

// The passes remove empty arrays, but not one that the host sees or specializes.
const Inst* FindEmptyArray(const Side& in) {
  TypeContains is_empty([](const Inst* type) { return IsArray(type) && PartCount(type) == 0U; });
  return in.Find([&](const Inst* inst) {
    if (inst->op() == spv::OpTypeArray) {
      // No pass computes a length, though one may fold the input's computation.
      const Inst* length = inst->arg(1);
      return length->op() == spv::OpSpecConstantOp ||
             (length->op() == spv::OpSpecConstant && SignExtend(length->literal(0), 32) <= 0);
    }
    if (inst->op() != spv::OpVariable) return false;
    const Inst* type = Pointee(inst->type());
    if (IsStageVariable(inst)) return is_empty(type);
    while (IsArray(type) && PartCount(type) != 0U) type = type->arg(0);
    return DescriptorKindOf(inst) && IsArray(type);
  });
}

// An initializer on what the host fills, or a store into a descriptor heap.
const Inst* FindWriteToHostData(const Side& in) {
  return in.Find([](const Inst* inst) {
    if (inst->op() == spv::OpStore && inst->arg(0)->op() == spv::OpBufferPointerEXT) {
      return StorageOf(inst->arg(0)->type()) == spv::StorageClassUniformConstant;
    }
    return inst->op() == spv::OpVariable && inst->size() > 1 && IsReadOnly(inst) &&
           StorageOf(inst) != spv::StorageClassUniformConstant;
  });
}

// No pass moves a variable into an extension's storage class, or meets the rules about such a class.
const Inst* FindVariableOfExtension(const Side& in, const Rule& rule) {
  return in.Find([&](const Inst* inst) {
    if (inst->op() != spv::OpVariable || StorageOf(inst) <= spv::StorageClassStorageBuffer) return false;
    const std::string name(grammar::EnumerantName(grammar::Kind::kStorageClass, StorageOf(inst)));
    return rule.Names(name + " Storage Class") || rule.Names("with storage class " + name) ||
           (StorageOf(inst) == spv::StorageClassTileAttachmentQCOM && rule.Names("TileShadingQCOM"));
  });
}

// The passes lower atomics on private memory, but not on what belongs to the pipeline.
const Inst* FindAtomicOnPipelineData(const Side& in) {
  return in.Find([](const Inst* inst) {
    if (grammar::ClassOf(inst->op()) != grammar::OpClass::kAtomic) return false;
    const Inst* root = inst->arg(0);
    // Chains in unreachable code may form a cycle.
    while (IsAccessChain(root->op()) && root->arg(0)->index() < root->index()) root = root->arg(0);
    return IsStageVariable(root) ||
           (root->op() == spv::OpVariable &&
            (StorageOf(root) == spv::StorageClassPushConstant || StorageOf(root) > spv::StorageClassStorageBuffer));
  });
}

// The verifier takes aggregates that differ only in names or layout for one type, and most passes do too.
const Inst* FindMixedAggregates(const Side& in, const Rule& rule) {
  const std::optional<Fault> fault = Verify(in.module(), Rules::kExact);
  const bool is_meant =
      fault && (rule.Names("type does not match") || rule.Names(grammar::OpName(fault->where->op()).substr(2)));
  return is_meant ? fault->where : nullptr;
}

}  // namespace

const Inst* FindCause(const Side& in, const Rule& rule) {
  if (rule.Names("OpTypeRuntimeArray")) {
    const Inst* unsized = FindUnsizedMemory(in);
    return unsized ? unsized : FindOpaqueStageVariable(in);
  }
  if (rule.Names("cannot have a null value")) {
    if (const Inst* null = FindImpossibleNull(in)) return null;
  }
  if (rule.Names("must be at least 1")) return FindEmptyArray(in);
  if (rule.Names("variables can only allocate") || rule.Names("variables may not allocate") ||
      rule.Names("Invalid type to assign a location") || rule.Names("contains a PhysicalStorageBuffer pointer") ||
      rule.Names("Invalid use of function type")) {
    return FindOpaqueStageVariable(in);
  }
  if (rule.Names("read only") || rule.Names("read-only") || rule.Names("cannot store to")) {
    if (const Inst* write = FindWriteToHostData(in)) return write;
  }
  if (rule.Names("BuiltIn")) return FindMisplacedBuiltIn(in, rule);
  if (rule.Names("location assignment")) return FindMisplacedPatch(in);
  if (rule.Names("in PhysicalStorageBuffer storage class") || rule.Names("OpPtrAccessChain must have a Base")) {
    return FindAddressWithoutLayout(in);
  }
  if (rule.Names("Aligned operand value")) return FindMisalignedAccess(in);
  if (rule.Names("Element must be 0")) return FindStepOverBlock(in);
  if (rule.Names("cannot be nested")) return FindAddressOfNestedBlock(in);
  if (rule.Names("product of zero")) return FindWorkgroupSize(in.module());
  if (rule.Names("LocalSizeId") || rule.Names("Extra Operand ids")) return FindSizeOfOtherWidth(in);
  if (rule.Names("unsigned")) return FindSignedResult(in, rule);
  if (rule.Names("Can not be used with storage class")) {
    if (const Inst* atomic = FindAtomicOnPipelineData(in)) return atomic;
  }
  if (const Inst* variable = FindVariableOfExtension(in, rule)) return variable;
  return FindMixedAggregates(in, rule);
}

}  // namespace spvlegal::blame
