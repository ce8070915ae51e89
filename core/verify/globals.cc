#include "core/verify/globals.h"

#include <algorithm>

#include "core/grammar/grammar.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/verify/violation.h"

namespace spvlegal::verify {
namespace {

bool IsGlobalVariable(const Inst* inst) {
  return inst->op() == spv::OpVariable && StorageOf(inst) != spv::StorageClassFunction;
}

// The address of a global variable is constant too.
bool IsConstantValue(const Inst* inst) { return IsConstant(inst) || IsGlobalVariable(inst); }

bool IsIntegerConstant(const Inst* inst) {
  return IsConstant(inst) && IsInt(inst->type()) && inst->op() != spv::OpUndef;
}

void RequireDataType(const Inst* type, const char* message) { Require(IsType(type) && IsDataType(type), message); }

void CheckArrayType(const Inst* type) {
  RequireDataType(type->arg(0), "its element is not a data type");
  if (IsRuntimeArray(type)) return;
  const Inst* length = type->arg(1);
  Require(IsIntegerConstant(length) && BitWidth(length->type()) <= 64, "its length is not an integer constant");
  Require(!IsSigned(length->type()) || SignedConstant(length).value_or(0) >= 0, "its length is negative");
}

void CheckVectorType(const Inst* type) {
  Require(IsScalar(type->arg(0)), "its component is not a scalar type");
  const uint32_t lanes = Lanes(type);
  Require(lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16, "it has not 2, 3, 4, 8 or 16 lanes");
}

// Those that SPIR-V allows, and the comparisons and casts that compilers fold pointers with.
bool IsConstantOperation(spv::Op op) {
  return grammar::ClassOf(op) == grammar::OpClass::kComputation || IsAccessChain(op) || IsPtrAccessChain(op) ||
         op == spv::OpPtrEqual || op == spv::OpPtrNotEqual || op == spv::OpPtrDiff;
}

bool TakesInteger(spv::Decoration kind) {
  return kind == spv::DecorationUniformId || kind == spv::DecorationAlignmentId ||
         kind == spv::DecorationMaxByteOffsetId || kind == spv::DecorationOffsetIdEXT ||
         kind == spv::DecorationArrayStrideIdEXT;
}

bool MayDecorate(const Decoration& decoration, const Inst* target) {
  const bool on_member = decoration.member != kNoMember;
  switch (decoration.kind) {
    case spv::DecorationBlock:
    case spv::DecorationBufferBlock: return IsStruct(target) && !on_member;
    case spv::DecorationRowMajor:
    case spv::DecorationColMajor:
    case spv::DecorationMatrixStride: return on_member;
    case spv::DecorationFPRoundingMode: return target->block() && target->op() != spv::OpVariable;
    case spv::DecorationUniform:
    case spv::DecorationUniformId: return on_member || IsDataType(target->type());
    case spv::DecorationSpecId: return IsSpecConstant(target) && IsScalar(target->type());
    case spv::DecorationBuiltIn:
      if (on_member || target->op() == spv::OpVariable) return true;
      return IsConstant(target) && (decoration.operands[0].literal() != spv::BuiltInWorkgroupSize ||
                                    (Lanes(target->type()) == 3 && IsInt(ScalarOf(target->type()))));
    default: return true;
  }
}

// `a` and `b` are neighbours in a sorted list without repeats.
bool Contradict(const Decoration& a, const Decoration& b) {
  if (a.member != b.member) return false;
  switch (a.kind) {
    case spv::DecorationBlock: return b.kind == spv::DecorationBufferBlock;
    case spv::DecorationRowMajor: return b.kind == spv::DecorationColMajor;
    case spv::DecorationArrayStride:
    case spv::DecorationBinding:
    case spv::DecorationBuiltIn:
    case spv::DecorationComponent:
    case spv::DecorationDescriptorSet:
    case spv::DecorationLocation:
    case spv::DecorationMatrixStride:
    case spv::DecorationOffset:
    case spv::DecorationSpecId: return a.kind == b.kind;
    default: return false;
  }
}

std::string NameOf(const Decoration& decoration) {
  return std::string(grammar::EnumerantName(grammar::Kind::kDecoration, decoration.kind));
}

void CheckFloatType(const Inst* type) {
  const uint32_t width = BitWidth(type);
  if (type->size() == 1) {
    return Require(width == 16 || width == 32 || width == 64 || !type->zombie().empty(),
                   "it has not 16, 32 or 64 bits");
  }
  const uint32_t encoding = type->literal(1);
  const bool is_byte = encoding == spv::FPEncodingFloat8E4M3EXT || encoding == spv::FPEncodingFloat8E5M2EXT;
  Require((encoding != spv::FPEncodingBFloat16KHR || width == 16) && (!is_byte || width == 8),
          "its width is not that of its encoding");
}

// The reader makes a descriptor heap a variable that holds its own untyped pointer.
void CheckHeap(const Inst* variable) {
  const uint32_t built_in = variable->DecorationValue(spv::DecorationBuiltIn).value_or(0);
  Require((built_in == spv::BuiltInResourceHeapEXT || built_in == spv::BuiltInSamplerHeapEXT) &&
              StorageOf(variable) == spv::StorageClassUniformConstant &&
              StorageOf(Pointee(variable->type())) == spv::StorageClassUniformConstant,
          "it has no data type, and is no descriptor heap");
}

void CheckStructType(const Inst* type) {
  for (uint32_t i = 0; i < type->size(); ++i) RequireDataType(type->arg(i), "a member is not a data type");
  for (const Decoration& each : type->decorations()) {
    if (each.kind != spv::DecorationOffset || each.member == kNoMember) continue;
    const Inst* member = type->arg(each.member);
    Require(!IsPointer(member) || IsLogicalPointer(member) || each.operands[0].literal() % 8 == 0,
            "a device address among its members is misaligned");
  }
}

void RequireConstantOperands(const Inst* constant) {
  for (const Operand& operand : constant->operands()) {
    Require(!operand.is_id() || IsConstantValue(operand.id()), "an operand is not a constant");
  }
}

}  // namespace

void CheckType(const Inst* type) {
  switch (type->op()) {
    case spv::OpTypeInt: return Require(type->literal(1) <= 1, "its signedness is neither 0 nor 1");
    case spv::OpTypeFloat: return CheckFloatType(type);
    case spv::OpTypeVector: return CheckVectorType(type);
    case spv::OpTypeMatrix:
      Require(IsVector(type->arg(0)) && Lanes(type->arg(0)) <= 4, "its column is not a vector of 2 to 4 lanes");
      return Require(type->literal(1) >= 2 && type->literal(1) <= 4, "it has not 2, 3 or 4 columns");
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return CheckArrayType(type);
    case spv::OpTypeStruct: return CheckStructType(type);
    case spv::OpTypePointer:
      Require(IsLogicalPointer(type) || !Is(Pointee(type), spv::OpTypeFunction), "a function has no device address");
      return Require(IsType(Pointee(type)), "what it points to is not a type");
    case spv::OpTypeFunction:
      Require(IsType(type->arg(0)) && !Is(type->arg(0), spv::OpTypeFunction), "its result is not a type");
      for (uint32_t i = 1; i < type->size(); ++i) RequireDataType(type->arg(i), "a parameter is not a data type");
      return;
    case spv::OpTypeImage:
      Require(IsVoid(type->arg(0)) || IsInt(type->arg(0)) || IsFloat(type->arg(0)), "its texels are not numbers");
      return Require(type->literal(2) <= 2 && type->literal(3) <= 1 && type->literal(4) <= 1 && type->literal(5) <= 2,
                     "its Depth, Arrayed, MS or Sampled operand is out of range");
    case spv::OpTypeSampledImage:
      return Require(Is(type->arg(0), spv::OpTypeImage), "its operand is not an image type");
    default:
      if (IsExtensionType(type)) Require(IsScalar(type->arg(0)), "its component is not a scalar type");
      for (const Operand& operand : type->operands()) {
        Require(!operand.is_id() || IsType(operand.id()) || IsConstant(operand.id()), "an operand is not global");
      }
  }
}

void CheckConstant(const Inst* constant, TypeChecker& types) {
  Inst* type = constant->type();
  // rust-gpu has undefined values of void and of function types.
  if (constant->op() == spv::OpUndef) return;
  if (!IsDataType(type)) FailType("it", type, "data");
  if (constant->op() == spv::OpConstantFunctionPointerINTEL) {
    return Require(IsPointer(type) && constant->arg(0)->op() == spv::OpFunction, "it is not a pointer to a function");
  }
  if (constant->op() == spv::OpConstantSizeOfEXT) {
    return Require(IsInt(type) && IsType(constant->arg(0)), "it is not the size of a type");
  }
  RequireConstantOperands(constant);
  switch (constant->op()) {
    case spv::OpConstantTrue:
    case spv::OpConstantFalse:
    case spv::OpSpecConstantTrue:
    case spv::OpSpecConstantFalse: return Require(IsBool(type), "its type is not bool");
    case spv::OpConstant:
    case spv::OpSpecConstant:
      Require(IsInt(type) || IsFloat(type), "its type is no number");
      return Require(constant->size() == (BitWidth(type) + 31) / 32, "its literal does not have the width of its type");
    case spv::OpConstantCompositeReplicateEXT:
    case spv::OpSpecConstantCompositeReplicateEXT:
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: return types.CheckParts({constant->op(), type, constant->operands(), constant});
    case spv::OpConstantSampler: return Require(Is(type, spv::OpTypeSampler), "its type is not a sampler");
    case spv::OpSpecConstantOp: {
      const auto op = static_cast<spv::Op>(constant->literal(0));
      Require(IsConstantOperation(op), "its operation cannot be a constant");
      return types.Check({op, type, constant->operands().subspan(1), constant});
    }
    default: return;
  }
}

void CheckVariable(const Inst* variable, TypeChecker& types, bool takes_any_value) {
  if (!IsPointer(variable->type())) FailType("it", variable->type(), "a pointer");
  Require(IsLogicalPointer(variable->type()) && StorageOf(variable) != spv::StorageClassPhysicalStorageBuffer,
          "only the host can put something at a device address");
  const Inst* contents = Pointee(variable->type());
  if (!IsDataType(contents)) FailType("what it holds", contents, "data");
  Require(StorageOf(variable) != spv::StorageClassImage, "only a texel can be in its storage class");
  const bool needs_block = StorageOf(variable) == spv::StorageClassStorageBuffer ||
                           StorageOf(variable) == spv::StorageClassPushConstant ||
                           StorageOf(variable) == spv::StorageClassShaderRecordBufferKHR;
  const Inst* element = InnermostElement(Pointee(variable->type()));
  Require(!(needs_block || IsStageVariable(variable)) || !element->Has(spv::DecorationBufferBlock),
          "a BufferBlock belongs in the Uniform storage class");
  Require(!variable->Has(spv::DecorationBuiltIn) || (!needs_block && StorageOf(variable) != spv::StorageClassUniform),
          "a buffer cannot be a built-in");
  Require(!variable->Has(spv::DecorationBuiltIn) || IsScalar(element) || IsVector(element) || IsMatrix(element) ||
              IsAnyPointer(element),
          "nothing of its type can be a built-in");
  if (Is(contents, spv::OpTypeUntypedPointerKHR) && StorageOf(variable) != spv::StorageClassFunction)
    CheckHeap(variable);
  if (variable->size() < 2) return;
  Require(takes_any_value || IsConstantValue(variable->arg(1)),
          "its initializer is neither a constant nor a global variable");
  types.RequireType("its initializer", variable->arg(1)->type(), contents);
}

void CheckDecorations(const Inst* inst) {
  for (const Decoration& decoration : inst->decorations()) {
    for (const Operand& operand : decoration.operands) {
      Require(!operand.is_id() || (IsConstantValue(operand.id()) &&
                                   (decoration.member == kNoMember || decoration.kind == spv::DecorationOffsetIdEXT)),
              "the operand of a decoration is not a constant");
      Require(!TakesInteger(decoration.kind) || (operand.is_id() && IsIntegerConstant(operand.id())),
              "the operand of a decoration is not an integer");
    }
    if (!MayDecorate(decoration, inst)) throw Violation("it cannot have the decoration " + NameOf(decoration));
  }
  const auto clash = std::ranges::adjacent_find(inst->decorations(), Contradict);
  if (clash != inst->decorations().end()) throw Violation("its decoration " + NameOf(*clash) + " contradicts another");
}

void CheckEntryPoint(const EntryPoint& entry) {
  if (!IsVoid(entry.function->type())) FailType("the result of an entry point", entry.function->type(), "void");
  for (const ExecutionMode& mode : entry.modes) {
    const bool takes_type = mode.mode == spv::ExecutionModeFPFastMathDefault;
    for (const Operand& operand : mode.operands) {
      if (operand.is_id()) {
        Require(IsConstant(operand.id()) || (takes_type && IsType(operand.id())), "an execution mode has no constant");
      }
      if (mode.mode == spv::ExecutionModeLocalSizeId) {
        Require(IsIntegerConstant(operand.id()) && ConstantBits(operand.id()) != 0U,
                "a workgroup size is not positive");
      } else if (mode.mode == spv::ExecutionModeLocalSize) {
        Require(operand.literal() != 0, "a workgroup size is not positive");
      }
    }
  }
}

}  // namespace spvlegal::verify
