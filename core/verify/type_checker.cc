#include "core/verify/type_checker.h"

#include <algorithm>
#include <bit>
#include <string>

#include "core/analysis/type_predicate.h"
#include "core/grammar/grammar.h"
#include "core/grammar/recent.h"
#include "core/ir/image_types.h"
#include "core/ir/query.h"
#include "core/verify/signatures.h"
#include "core/verify/violation.h"

namespace spvlegal::verify {
namespace {

// The part that literal indices name. Null inside an extension's type.
const Inst* WalkLiterals(const Inst* type, std::span<const Operand> indices) {
  for (const Operand& index : indices) {
    if (IsExtensionType(type)) return nullptr;
    if (!IsComposite(type)) FailType("what it indexes", type, "a composite");
    Require(index.literal() < PartCount(type).value_or(UINT64_MAX), "an index is out of range");
    type = PartType(type, index.literal());
  }
  return type;
}

// `pointer_bytes` is 0 if any size will do.
void CheckBitcast(const Operation& cast, uint32_t pointer_bytes) {
  Inst* from = cast.TypeOf(0);
  Require(IsDataType(cast.type), "the result has no data type");
  // rust-gpu casts anything to anything, and marks what SPIR-V does not allow.
  if (from == cast.type || !cast.inst->zombie().empty()) return;
  if (IsPointer(from) || IsPointer(cast.type)) {
    Inst* other = IsPointer(from) ? cast.type : from;
    if (!IsPointer(other) && !IsInt(ScalarOf(other))) FailType("the other side", other, "a pointer or integers");
    const uint32_t bytes = IsLogicalPointer(IsPointer(from) ? from : cast.type) ? pointer_bytes : 8;
    if (IsVector(other) && pointer_bytes != 0 && BitWidth(other) * Lanes(other) != 8 * bytes) {
      FailType("the other side", other, "as large as a pointer");
    }
    return;
  }
  CheckSignature("XX", cast);
  if (BitWidth(from) * Lanes(from) != BitWidth(cast.type) * Lanes(cast.type)) {
    FailType("the operand", from, "as large as " + TypeName(cast.type));
  }
}

void CheckArrayLength(const Operation& length) {
  CheckSignature("ipl", length);
  if (IsSigned(length.type)) FailType("the result", length.type, "unsigned");
  const Inst* block = Pointee(length.TypeOf(0));
  const uint32_t member = length.operands[1].literal();
  Require(IsStruct(block) && member < block->size() && IsRuntimeArray(block->arg(member)),
          "it names no runtime array in a struct");
}

void CheckMemoryModelMask(spv::Op op, uint32_t mask, bool from_kernel) {
  constexpr uint32_t kAvailable = spv::MemoryAccessMakePointerAvailableMask;
  constexpr uint32_t kVisible = spv::MemoryAccessMakePointerVisibleMask;
  const bool is_shared = (mask & spv::MemoryAccessNonPrivatePointerMask) != 0;
  Require(!is_shared || !from_kernel, "a kernel cannot use the Vulkan memory model");
  Require((mask & (op == spv::OpLoad ? kAvailable : kVisible)) == 0,
          "only a store makes memory available, and only a load makes it visible");
  Require(is_shared || (mask & (kAvailable | kVisible)) == 0, "it lacks NonPrivatePointer");
}

// The LLVM translator makes this of get_global_id(n) even if there is no such dimension, which OpenCL C allows.
bool ExtractsDimension(const Operation& extract) {
  const Inst* vector = extract.arg(0);
  if (extract.size() != 2 || !IsVector(vector->type()) || vector->op() != spv::OpLoad) return false;
  const uint32_t built_in = vector->arg(0)->DecorationValue(spv::DecorationBuiltIn).value_or(0);
  return built_in >= spv::BuiltInNumWorkgroups && built_in <= spv::BuiltInGlobalOffset;
}

// clang drops some truncations, before a mask, a call or a return.
bool LacksTruncation(const Inst* actual, const Inst* wanted) {
  return IsInt(actual) && IsInt(wanted) && BitWidth(actual) > BitWidth(wanted);
}

bool MasksWiderValue(const Operation& mask) {
  return LacksTruncation(mask.TypeOf(0), mask.type) && mask.inst->block() && ConstantBits(mask.arg(1));
}

// clang leaves the floats of atomic_compare_exchange as they are, and compares the one it found with OpIEqual.
// Null for any other operation.
const char* FloatExchangeSignature(const Operation& operation) {
  const auto exchanges_float = [](spv::Op op, const Inst* type) {
    return (op == spv::OpAtomicCompareExchange || op == spv::OpAtomicCompareExchangeWeak) && IsFloat(type);
  };
  if (exchanges_float(operation.op, operation.type)) return "fpiii==";
  if (operation.op != spv::OpIEqual) return nullptr;
  return exchanges_float(operation.arg(0)->op(), operation.TypeOf(0)) ? "bf^" : nullptr;
}

// LLVM gathers the results of a comparison of vectors in the bits of an integer, and spreads them again.
bool CastsLanesToBits(const Operation& cast) {
  return cast.inst->block() && (IsBitPerLane(cast.TypeOf(0), cast.type) || IsBitPerLane(cast.type, cast.TypeOf(0)));
}

bool SameAttributes(const Inst* a, const Inst* b) {
  return a->name() == b->name() &&
         std::ranges::equal(a->decorations(), b->decorations(), [](const Decoration& x, const Decoration& y) {
           return x.kind == y.kind && x.member == y.member &&
                  std::ranges::equal(x.operands, y.operands, {}, &Operand::key, &Operand::key);
         });
}

bool InvolvesExtensionType(const Operation& operation) {
  if (grammar::ClassOf(operation.op) != grammar::OpClass::kComputation && operation.op != spv::OpExtInst) return false;
  return IsExtensionType(operation.type) || std::ranges::any_of(operation.operands, [](Operand operand) {
           return operand.is_id() && IsExtensionType(operand.id()->type());
         });
}

}  // namespace

bool IsExtensionType(const Inst* type) {
  return Is(type, spv::OpTypeCooperativeMatrixKHR) || Is(type, spv::OpTypeCooperativeMatrixNV) ||
         Is(type, spv::OpTypeCooperativeVectorNV) || Is(type, spv::OpTypeTensorARM);
}

bool TakesNonValue(const Operation& operation, uint32_t position) {
  switch (static_cast<uint32_t>(operation.op)) {
    case spv::OpFunctionCall: return position == 0;
    case kOpAbort: return position == 0 || operation.arg(position)->op() == spv::OpString;
    case spv::OpExtInst:
      if (operation.arg(position)->op() == spv::OpExtInstImport) return position == 0;
      return position == 0 || (operation.arg(0)->name() != "GLSL.std.450" && operation.arg(0)->name() != "OpenCL.std");
    case spv::OpFunctionPointerCallINTEL: return false;
    default: break;
  }
  const bool enqueues = operation.op >= spv::OpEnqueueKernel && operation.op <= spv::OpGetKernelMaxNumSubgroups &&
                        operation.arg(position)->op() == spv::OpFunction;
  const bool names_set = position == 0 && operation.op == spv::OpExtInstWithForwardRefsKHR;
  if (operation.arg(position)->op() == spv::OpExtInstImport) return names_set;
  const bool is_extension = operation.op > spv::OpPtrDiff;
  return (enqueues || is_extension) && !CoreSignature(operation.op) &&
         grammar::ClassOf(operation.op) == grammar::OpClass::kOther;
}

void CheckMemoryOperands(const MemoryOperands& operands) {
  Require(operands.alignment == 0 || std::has_single_bit(operands.alignment), "its alignment is not a power of two");
  for (const Inst* scope : {operands.available_scope, operands.visible_scope}) {
    if (scope && !IsInt(scope->type())) FailType("a scope", scope->type(), "an integer");
  }
}

const Inst* WalkIndices(const Operation& chain, const Inst* type, uint32_t first, bool steps) {
  for (uint32_t i = first; i < chain.size(); ++i) {
    if (!IsInt(chain.TypeOf(i))) FailType("an index", chain.TypeOf(i), "an integer");
    if (i == first && steps) continue;
    uint64_t member = 0;
    if (IsStruct(type)) {
      member = static_cast<uint64_t>(SignedConstant(chain.arg(i)).value_or(-1));
      Require(member < type->size(), "an index into a struct is not a constant that names a member");
    } else if (!IsComposite(type) && !IsExtensionType(type)) {
      FailType("what it indexes", type, "a composite");
    }
    type = PartType(type, member);
  }
  return type;
}

void CheckPairResult(const Operation& operation, uint32_t first, const char* second) {
  Require(IsStruct(operation.type) && operation.type->size() == 2, "the result is not a struct of two members");
  const std::span<const Operand> operand = operation.operands.subspan(first, 1);
  CheckSignature("N=", {operation.op, operation.type->arg(0), operand, operation.inst});
  CheckSignature(second, {operation.op, operation.type->arg(1), operand, operation.inst});
}

TypeChecker::TypeChecker(const Module& module, Rules rules)
    : glsl_(module.FindInstructionSet("GLSL.std.450")),
      opencl_(module.FindInstructionSet("OpenCL.std")),
      has_extension_types_(module.MentionsAny({spv::OpTypeCooperativeMatrixKHR, spv::OpTypeCooperativeMatrixNV,
                                               spv::OpTypeCooperativeVectorNV, spv::OpTypeTensorARM})),
      from_kernel_(module.from_kernel),
      pointer_bytes_(module.pointer_bytes),
      is_input_(rules == Rules::kInput || rules == Rules::kExact),
      is_exact_(rules == Rules::kExact) {}

bool TypeChecker::Compatible(const Inst* a, const Inst* b) {
  if (a == b) return true;
  if (!a || !b || a->op() != b->op() || a->size() != b->size()) return false;
  if (IsPointer(a)) {
    return IsLogicalPointer(a) == IsLogicalPointer(b) &&
           (IsLogicalPointer(a) || !is_input_ || (!is_exact_ && pointer_bytes_ == 8 && Pointee(a) == Pointee(b)));
  }
  if (is_exact_ && !SameAttributes(a, b)) return false;
  if (!is_exact_ && !from_kernel_ && AreAlikeImages(a, b)) return true;
  if (compatible_.contains({a, b})) return true;
  for (uint32_t i = 0; i < a->size(); ++i) {
    const Operand x = a->operands()[i];
    const Operand y = b->operands()[i];
    if (x.key() == y.key()) continue;
    if (!x.is_id() || !y.is_id()) return false;
    const bool is_length = !IsType(x.id());
    if (is_length ? !ConstantBits(x.id()) || ConstantBits(x.id()) != ConstantBits(y.id())
                  : !Compatible(x.id(), y.id())) {
      return false;
    }
  }
  compatible_.emplace(a, b);
  return true;
}

void TypeChecker::RequireCompatible(const char* what, const Inst* actual, const Inst* wanted) {
  if (!Compatible(actual, wanted)) FailType(what, actual, TypeName(wanted));
}

void TypeChecker::CheckAccess(const Operation& operation, const Inst* value_type, uint32_t mask_position) {
  const Inst* pointer = operation.TypeOf(0);
  if (!IsPointer(pointer)) FailType("the address", pointer, "a pointer");
  if (!IsDataType(value_type)) FailType("the value", value_type, "data");
  if (is_input_) RequireType("the value", value_type, Pointee(pointer));
  if (operation.size() <= mask_position) return;
  CheckSignature("-.", {operation.op, nullptr, operation.operands, operation.inst}, mask_position);
  const uint32_t alignment = AlignedOperand(operation.inst, mask_position);
  const bool needs_it =
      !IsLogicalPointer(pointer) && (operation.operands[mask_position].literal() & spv::MemoryAccessAlignedMask) != 0;
  Require((alignment == 0 && !needs_it) || std::has_single_bit(alignment), "its alignment is not a power of two");
  if (!is_input_) return;
  CheckMemoryModelMask(operation.op, operation.operands[mask_position].literal(), from_kernel_);
  CheckMemoryOperands(MemoryOperandsOf(operation.inst));
}

void TypeChecker::CheckAccessChain(const Operation& chain) {
  if (!IsPointer(chain.type)) FailType("the result", chain.type, "a pointer");
  if (!IsPointer(chain.TypeOf(0))) FailType("the base", chain.TypeOf(0), "a pointer");
  Require(!is_input_ || IsLogicalPointer(chain.type) == IsLogicalPointer(chain.TypeOf(0)),
          "only one of its base and its result is a device address");
  const Inst* type = WalkIndices(chain, Pointee(chain.TypeOf(0)), 1, IsPtrAccessChain(chain.op));
  if (is_input_) RequireType("what the result points to", Pointee(chain.type), type);
}

void TypeChecker::CheckParts(const Operation& operation) {
  Inst* type = operation.type;
  if (IsReplicated(operation.inst) || operation.op == spv::OpCompositeConstructReplicateEXT) {
    Require(IsComposite(type) || IsExtensionType(type), "its type is not a composite");
    for (uint32_t i = 0; i < (IsStruct(type) ? type->size() : 1); ++i)
      RequireType("a part", operation.TypeOf(0), PartType(type, i));
    return;
  }
  if (IsExtensionType(type)) return;
  if (!IsComposite(type) || IsRuntimeArray(type)) FailType("the result", type, "a composite of fixed size");
  const bool joins_vectors = IsVector(type) && operation.op == spv::OpCompositeConstruct;
  uint64_t count = 0;
  for (uint32_t i = 0; i < operation.size(); ++i) {
    Require(!IsStruct(type) || i < type->size(), "it has more parts than its type");
    Inst* part = operation.TypeOf(i);
    count += joins_vectors ? Lanes(part) : 1;
    RequireType("a part", joins_vectors ? ScalarOf(part) : part, PartType(type, i));
  }
  Require(count == PartCount(type).value_or(count), "it has not as many parts as its type");
}

void TypeChecker::RequirePassedType(const char* what, const Inst* actual, const Inst* wanted) {
  if (!is_input_ || !from_kernel_ || !LacksTruncation(actual, wanted)) RequireType(what, actual, wanted);
}

void TypeChecker::CheckVectorOperation(const Operation& operation) {
  Inst* vector = operation.TypeOf(0);
  if (!IsVector(vector)) FailType("operand 1", vector, "a vector");
  switch (operation.op) {
    case spv::OpDot: CheckSignature("fG^", operation); return RequireType("the result", operation.type, vector->arg(0));
    case spv::OpVectorExtractDynamic:
      CheckSignature("aai", operation);
      return RequireType("the result", operation.type, vector->arg(0));
    case spv::OpVectorInsertDynamic:
      CheckSignature("aaai", operation);
      RequireType("the component", operation.TypeOf(1), vector->arg(0));
      return RequireType("the result", operation.type, vector);
    default: break;
  }
  Inst* second = operation.TypeOf(1);
  Require(IsVector(second) && IsVector(operation.type), "it takes and gives vectors");
  RequireType("a lane of operand 1", vector->arg(0), operation.type->arg(0));
  RequireType("a lane of operand 2", second->arg(0), operation.type->arg(0));
  Require(operation.size() == 2 + Lanes(operation.type), "it has not one index for each lane of the result");
  for (const Operand& index : operation.operands.subspan(2)) {
    Require(index.literal() < Lanes(vector) + Lanes(second) || index.literal() == UINT32_MAX,
            "an index is out of range");
  }
}

void TypeChecker::CheckMatrixOperation(const Operation& operation) {
  // A vector counts as one column, or as one row where the operation takes it so.
  struct Extent {
    uint32_t rows;
    uint32_t columns;
    const Inst* component;
    bool operator==(const Extent&) const = default;
    Extent Transposed() const { return {columns, rows, component}; }
  };
  const auto extent = [](Inst* type, bool is_matrix) -> Extent {
    if (is_matrix ? !IsMatrix(type) : !IsVector(type))
      FailType("a factor or the result", type, is_matrix ? "a matrix" : "a vector");
    Inst* column = is_matrix ? type->arg(0) : type;
    return {Lanes(column), is_matrix ? type->literal(1) : 1, column->arg(0)};
  };
  const spv::Op op = operation.op;
  const bool row_first = op == spv::OpVectorTimesMatrix;
  Extent result = extent(operation.type, !row_first && op != spv::OpMatrixTimesVector);
  Extent left = extent(operation.TypeOf(0), !row_first && op != spv::OpOuterProduct);
  if (op == spv::OpTranspose) return Require(result == left.Transposed(), "the result is not the operand transposed");
  if (op == spv::OpMatrixTimesScalar) {
    RequireType("the scalar", operation.TypeOf(1), left.component);
    return RequireType("the result", operation.type, operation.TypeOf(0));
  }
  Extent right = extent(operation.TypeOf(1), row_first || op == spv::OpMatrixTimesMatrix);
  if (op == spv::OpOuterProduct) right = right.Transposed();
  if (row_first) {
    left = left.Transposed();
    result = result.Transposed();
  }
  Require(left.columns == right.rows && left.component == right.component &&
              result == Extent{left.rows, right.columns, left.component},
          "its factors and its result do not fit together");
}

void TypeChecker::Check(const Operation& operation) {
  if (has_extension_types_ && InvolvesExtensionType(operation)) return;
  if (const char* signature = from_kernel_ ? FloatExchangeSignature(operation) : nullptr) {
    return CheckSignature(signature, operation);
  }
  Inst* type = operation.type;
  switch (operation.op == recent::kOpFreezeKhr ? spv::OpCopyObject : operation.op) {
    case spv::OpLoad: return CheckAccess(operation, type, 1);
    case spv::OpStore: return CheckAccess(operation, operation.TypeOf(1), 2);
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain: return CheckAccessChain(operation);
    case spv::OpArrayLength: return CheckArrayLength(operation);
    case spv::OpBitcast:
      if (from_kernel_ && CastsLanesToBits(operation)) return;
      return CheckBitcast(operation, is_input_ ? pointer_bytes_ : 0);
    case spv::OpFunctionCall: return CheckCall(operation);
    case spv::OpExtInst: return CheckExtended(operation);
    case spv::OpCompositeConstruct: return CheckParts(operation);
    case spv::OpBitwiseAnd:
      return CheckSignature(from_kernel_ && MasksWiderValue(operation) ? "ii=" : "I==", operation);
    case spv::OpAny:
    case spv::OpAll:
      // clang passes on the integers of OpenCL C's any() and all().
      return CheckSignature(from_kernel_ && IsInt(ScalarOf(operation.TypeOf(0))) ? "bJ" : "bC", operation);
    case spv::OpCompositeExtract:
      if (from_kernel_ && ExtractsDimension(operation))
        return RequireType("the result", type, operation.TypeOf(0)->arg(0));
      if (const Inst* part = WalkLiterals(operation.TypeOf(0), operation.operands.subspan(1))) {
        RequireType("the result", type, part);
      }
      return Require(operation.size() > 1, "it has no index");
    case spv::OpCompositeInsert:
      if (const Inst* part = WalkLiterals(operation.TypeOf(1), operation.operands.subspan(2))) {
        RequireType("the new part", operation.TypeOf(0), part);
      }
      Require(operation.size() > 2, "it has no index");
      return RequireType("the result", type, operation.TypeOf(1));
    case spv::OpCopyLogical:
      if (is_exact_) return;
      [[fallthrough]];
    case spv::OpCopyObject:
    case spv::OpArithmeticFenceEXT: return RequireType("the operand", operation.TypeOf(0), type);
    case spv::OpSelect:
      CheckSignature(IsVector(operation.TypeOf(0)) ? "aBaa" : "abaa", operation);
      RequireType("operand 2", operation.TypeOf(1), type);
      return RequireType("operand 3", operation.TypeOf(2), type);
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: CheckSignature("aJ^", operation); return CheckPairResult(operation, 0, "I=");
    case spv::OpDot:
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
    case spv::OpVectorShuffle: return CheckVectorOperation(operation);
    case spv::OpTranspose:
    case spv::OpMatrixTimesScalar:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix:
    case spv::OpOuterProduct: return CheckMatrixOperation(operation);
    default:
      if (const char* signature = CoreSignature(operation.op)) CheckSignature(signature, operation);
      if (is_input_) CheckInputRules(operation);
  }
}

}  // namespace spvlegal::verify
