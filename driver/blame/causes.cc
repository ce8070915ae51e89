#include "driver/blame/causes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

#include "core/analysis/direct_pointers.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"

namespace spvlegal::blame {
namespace {

// The operands of OpUntypedPtrAccessChainKHR.
enum : uint8_t { kUntypedBaseType, kUntypedBase, kUntypedElement };

// Whether a part of some type passes the test: of `inst`, of its result, of an operand, or of what these point to.
bool Involves(const Inst* inst, const InstTest& test) {
  TypeContains contains(test);
  const auto passes = [&](const Inst* each) {
    const Inst* type = IsType(each) ? each : each->type();
    return contains(IsPointer(type) ? Pointee(type) : type);
  };
  return passes(inst) || (inst->block() && std::ranges::any_of(inst->operands(), [&](Operand operand) {
                            return operand.is_id() && passes(operand.id());
                          }));
}

// Only a resource, or a Block behind a device address, can be without a size.
const Inst* FindUnsizedMemory(const Origins& in, const Inst* rejected) {
  if (!Involves(rejected, IsRuntimeArray)) return nullptr;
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
    if (inst->op() == spv::OpCopyMemory) return is_unsized_value(Pointee(CopyOp(inst).target()->type()));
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

const Inst* FindOpaqueStageVariable(const Origins& in, const Inst* rejected) {
  const auto is_no_number = [](const Inst* type) {
    return IsRuntimeArray(type) || !(IsScalar(type) || IsComposite(type));
  };
  const bool is_declaration = IsType(rejected) || IsStageVariable(rejected);
  if (!is_declaration || (!IsPointer(rejected) && !Involves(rejected, is_no_number))) return nullptr;
  TypeContains is_opaque(is_no_number);
  return in.Find([&](const Inst* inst) { return IsStageVariable(inst) && is_opaque(Pointee(inst->type())); });
}

bool HasBuiltIn(const Inst* inst) {
  return std::ranges::count(inst->decorations(), spv::DecorationBuiltIn, &Decoration::kind) != 0;
}

const Inst* FindMisplacedBuiltIn(const Origins& in, const Inst* rejected) {
  if (!HasBuiltIn(rejected) && !Involves(rejected, HasBuiltIn)) return nullptr;
  TypeContains has_built_in(HasBuiltIn);
  return in.Find([&](const Inst* inst) {
    if (inst->op() != spv::OpVariable || IsStageVariable(inst)) return false;
    // The reader makes a variable of a descriptor heap, and a kernel's built-ins have any storage class.
    if (in.module().from_kernel || Is(Pointee(inst->type()), spv::OpTypeUntypedPointerKHR)) return false;
    return HasBuiltIn(inst) || has_built_in(Pointee(inst->type()));
  });
}

const Inst* FindMixedBuiltIns(const Origins& in, const Inst* rejected) {
  if (!Involves(rejected, HasBuiltIn)) return nullptr;
  return in.Find([](const Inst* inst) {
    if (!IsStageVariable(inst)) return false;
    const Inst* type = InnermostElement(Pointee(inst->type()));
    const auto is_plain = [&](uint32_t member) { return !type->Has(spv::DecorationBuiltIn, member); };
    return HasBuiltIn(type) &&
           (!type->Has(spv::DecorationBlock) || std::ranges::any_of(std::views::iota(0U, type->size()), is_plain));
  });
}

// spirv-val takes per-patch inputs and outputs for one set, and rejects the entry point when their locations clash.
const Inst* FindMisplacedPatch(const Origins& in, const Inst* rejected) {
  if (rejected->op() != spv::OpFunction) return nullptr;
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
const Inst* FindAddressWithoutLayout(const Origins& in, const Inst* rejected) {
  if (!IsType(rejected) || !Involves(rejected, LacksLayout)) return nullptr;
  TypeContains lacks_layout(LacksLayout);
  return in.Find([&](const Inst* inst) { return IsDeviceAddress(inst) && lacks_layout(Pointee(inst)); });
}

const Inst* FindAddressOfNestedBlock(const Origins& in, const Inst* rejected) {
  const auto nests_blocks = [](const Inst* type) {
    TypeContains has_block(IsBlock);
    return IsBlock(type) &&
           std::ranges::any_of(type->operands(), [&](Operand member) { return has_block(member.id()); });
  };
  if (!IsType(rejected) || !Involves(rejected, nests_blocks)) return nullptr;
  TypeContains nests(nests_blocks);
  return in.Find([&](const Inst* inst) { return IsDeviceAddress(inst) && nests(Pointee(inst)); });
}

// The passes remove empty arrays, but not one that the host sees or specializes.
const Inst* FindEmptyArray(const Origins& in, const Inst* rejected) {
  if (rejected->op() != spv::OpTypeArray || SignedConstant(ArrayLength(rejected)).value_or(0) > 0) return nullptr;
  TypeContains is_empty([](const Inst* type) { return IsArray(type) && PartCount(type) == 0U; });
  return in.Find([&](const Inst* inst) {
    if (inst->op() == spv::OpTypeArray) {
      // No pass computes a length, though one may fold the input's computation.
      const Inst* length = ArrayLength(inst);
      return length->op() == spv::OpSpecConstantOp ||
             (length->op() == spv::OpSpecConstant && SignExtend(length->literal(0), 32) <= 0);
    }
    if (inst->op() != spv::OpVariable) return false;
    const Inst* type = Pointee(inst->type());
    if (IsStageVariable(inst)) return is_empty(type);
    while (IsArray(type) && PartCount(type) != 0U) type = ElementType(type);
    return DescriptorKindOf(inst) && IsArray(type);
  });
}

const Inst* FindSizeOfOtherWidth(const Origins& in, const Inst* rejected) {
  if (rejected->op() != spv::OpFunction && !IsConstant(rejected)) return nullptr;
  for (const EntryPoint& entry : in.module().entry_points) {
    const ExecutionMode* mode = entry.FindMode(spv::ExecutionModeLocalSizeId);
    if (mode && std::ranges::any_of(mode->operands, [](Operand axis) { return BitWidth(axis.id()->type()) != 32; }))
      return entry.function;
  }
  return nullptr;
}

// The verifier takes aggregates that differ only in names or layout for one type, and most passes do too.
const Inst* FindMixedAggregates(const Origins& in, const Inst* rejected) {
  if (!Involves(rejected, IsAggregate)) return nullptr;
  const std::optional<Fault> fault = Verify(in.module(), Rules::kExact);
  // A fault under the relaxed rules too is a producer's habit, which the passes translate.
  const std::optional<Fault> habit = Verify(in.module(), Rules::kInput);
  if (!fault || (habit && habit->where == fault->where)) return nullptr;
  return in.SourceOf(rejected, [&](const Inst* inst) { return inst == fault->where; });
}

// Faults that one instruction shows, in the input and in the output alike.

bool StepsWithoutStride(const Inst* inst) {
  if (IsUntypedStep(inst->op())) return !inst->arg(kUntypedBase)->type()->Has(spv::DecorationArrayStride);
  return IsPtrAccessChain(inst->op()) && IsDeviceAddress(ChainOp(inst).base()->type()) &&
         !ChainOp(inst).base()->type()->Has(spv::DecorationArrayStride);
}

bool StepsOverBlock(const Inst* inst) {
  if (IsUntypedStep(inst->op()))
    return IsBlock(inst->arg(kUntypedBaseType)) && ConstantBits(inst->arg(kUntypedElement)) != 0U;
  return IsPtrAccessChain(inst->op()) && IsDeviceAddress(ChainOp(inst).base()->type()) &&
         IsBlock(Pointee(ChainOp(inst).base()->type())) && ConstantBits(ChainOp(inst).element()) != 0U;
}

// The passes change the widths of integers and the types of addresses, and leave the alignment.
bool IsMisaligned(const Inst* inst) {
  if ((inst->op() != spv::OpLoad && inst->op() != spv::OpStore) || !IsDeviceAddress(AccessedPointer(inst)->type()))
    return false;
  const uint64_t bytes = MemoryOperandsOf(inst).alignment;
  TypeContains is_wider([bytes](const Inst* type) {
    return ((IsInt(type) || IsFloat(type)) && BitWidth(type) > 8 * bytes) || (IsDeviceAddress(type) && bytes < 8);
  });
  return bytes != 0 && (!std::has_single_bit(bytes) || is_wider(Pointee(AccessedPointer(inst)->type())));
}

bool IsImpossibleNull(const Inst* inst) {
  if (inst->op() != spv::OpConstantNull) return false;
  return TypeContains([](const Inst* type) { return IsRuntimeArray(type) || IsHandle(type); })(inst->type());
}

// The verifier overlooks signs, which matter only if the instruction outlives the passes.
bool HasSignedResult(const Inst* inst) {
  switch (inst->op()) {
    case spv::OpConvertFToU:
    case spv::OpConvertPtrToU:
    case spv::OpUConvert:
    case spv::OpUDiv:
    case spv::OpUMod:
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended: return TypeContains(IsSigned)(inst->type());
    default: return false;
  }
}

// The OpenCL flavour has no signed types at all, so the passes take any for unsigned.
const Inst* FindSignedKernelType(const Origins& in, const Inst* rejected) {
  return in.module().from_kernel && HasSignedResult(rejected) ? in.Find(IsSigned) : nullptr;
}

const Inst* RootOf(const Inst* pointer) {
  // Chains in unreachable code may form a cycle.
  while (IsAccessChain(pointer->op()) && ChainOp(pointer).base()->index() < pointer->index())
    pointer = ChainOp(pointer).base();
  return pointer;
}

// The passes lower atomics on private memory, but not on what belongs to the pipeline.
bool IsAtomicOnPipelineData(const Inst* inst) {
  if (!IsAtomic(inst->op())) return false;
  const Inst* root = RootOf(AtomicOp(inst).pointer());
  if (root->op() != spv::OpVariable || StorageOf(root) == spv::StorageClassTaskPayloadWorkgroupEXT) return false;
  return IsStageVariable(root) || StorageOf(root) == spv::StorageClassPushConstant ||
         StorageOf(root) > spv::StorageClassStorageBuffer;
}

// An initializer on what the host fills, or a store into a descriptor heap.
const Inst* FindWriteToHostData(const Origins& in, const Inst* rejected) {
  if (rejected->op() != spv::OpStore || !IsAnyPointer(AccessedPointer(rejected)->type())) return nullptr;
  const spv::StorageClass storage = StorageOf(AccessedPointer(rejected)->type());
  return in.Find([&](const Inst* inst) {
    if (inst->op() == spv::OpStore && IsHeapPointer(AccessedPointer(inst)->op())) {
      return storage == spv::StorageClassUniformConstant && StorageOf(AccessedPointer(inst)->type()) == storage;
    }
    return inst->op() == spv::OpVariable && VariableOp(inst).initializer() && IsReadOnly(inst) &&
           StorageOf(inst) == storage && storage != spv::StorageClassUniformConstant;
  });
}

template <bool (*Shows)(const Inst*)>
const Inst* FindInBoth(const Origins& in, const Inst* rejected) {
  if (!Shows(rejected)) return nullptr;
  const Inst* source = in.SourceOf(rejected, Shows);
  // A pass may have made another instruction of it.
  return source || in.OriginOf(rejected) ? source : in.Find(Shows);
}

struct Rule {
  const Inst* (*find)(const Origins& in, const Inst* rejected);
  std::string_view message;
};

constexpr auto kRules = std::to_array<Rule>({
    {FindUnsizedMemory, "only a buffer, or an array of resources, can be without a size"},
    {FindOpaqueStageVariable, "only numbers can pass between stages"},
    {FindEmptyArray, "an array that the host sees or specializes cannot be empty"},
    {FindMisplacedBuiltIn, "only an input or an output can be a built-in"},
    {FindMixedBuiltIns, "members can be built-ins only in a Block that has no other members"},
    {FindMisplacedPatch, "no stage has both inputs and outputs that are per patch"},
    {FindAddressWithoutLayout, "what a device address points to needs an explicit layout"},
    {FindAddressOfNestedBlock, "a Block cannot be nested in another"},
    {FindSizeOfOtherWidth, "the size of a workgroup must be given in 32-bit integers"},
    {FindWriteToHostData, "it writes to read-only memory"},
    {FindInBoth<StepsWithoutStride>, "the type of its base needs an ArrayStride"},
    {FindInBoth<StepsOverBlock>, "a pointer cannot step over a Block"},
    {FindInBoth<IsMisaligned>, "its alignment must be a power of two, and at least the size of each scalar"},
    {FindInBoth<IsImpossibleNull>, "its type has no null value"},
    {FindInBoth<HasSignedResult>, "its result must be unsigned"},
    {FindSignedKernelType, "a kernel has no signed types"},
    {FindInBoth<IsAtomicOnPipelineData>, "this storage class has no atomics"},
    {FindMixedAggregates, "it mixes aggregates that are different types"},
});

}  // namespace

std::optional<Fault> FindCause(const Origins& in, const Rejection& rejection) {
  for (const Rule& rule : kRules) {
    if (const Inst* where = rule.find(in, rejection.inst())) return Fault{where, std::string(rule.message)};
  }
  return std::nullopt;
}

}  // namespace spvlegal::blame
