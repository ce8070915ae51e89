#include "passes/pointers/resolve/operations.h"

#include <algorithm>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

// The class as OpenCL C would name it.
spv::StorageClass KernelStorageOf(const Root& root) {
  switch (StorageOf(root.variable)) {
    case spv::StorageClassWorkgroup: return spv::StorageClassWorkgroup;
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate: return spv::StorageClassFunction;
    default: return spv::StorageClassCrossWorkgroup;
  }
}

Inst* FromAddress(Builder& b, Inst* type, Inst* address) {
  if (!IsInt(type)) return b.Bitcast(type, address);
  if (!IsVector(address->type())) return b.ResizeInt(type, address);
  return b.ResizeInt(type, BitWidth(type) <= 32 ? b.Extract(address, 0) : b.Bitcast(b.module().IntType(64), address));
}

Inst* AreEqual(const OperationTools& tools, const Pointer& first, const Pointer& second) {
  Builder& b = tools.b;
  Representation& representation = tools.representation;
  Inst* result = b.module().Bool(true);
  const auto require = [&](Inst* left, Inst* right) {
    Inst* same = left == right ? b.module().Bool(true) : b.Compare(spv::OpIEqual, left, right);
    if (ConstantBits(result) == 1U || ConstantBits(same) == 0U) {
      result = same;
    } else if (!ConstantBits(result) && !ConstantBits(same)) {
      result = b.Binary(spv::OpLogicalAnd, result, same);
    }
  };
  if (!first.address && !second.address) {
    require(representation.TagOf(first), representation.TagOf(second));
    require(representation.SlotOf(first), representation.SlotOf(second));
    require(first.offset.InBytes(b), second.offset.InBytes(b));
    if (first.fact.roots == second.fact.roots || first.fact.roots == 0 || second.fact.roots == 0) return result;
    Inst* is_first_null = representation.IsNull(first);
    Inst* are_null = b.Select(is_first_null, representation.IsNull(second), b.module().Bool(false));
    return b.Select(are_null, b.module().Bool(true), result);
  }
  // A variable may not have been given an address.
  const auto is_null = [](const Pointer& pointer) {
    return pointer.address && (pointer.address->op() == spv::OpConstantNull || ConstantBits(pointer.address) == 0U);
  };
  const bool has_null = is_null(first) || is_null(second);
  if (has_null && (!first.address || !second.address)) {
    const Pointer& plain = first.address ? second : first;
    return plain.fact.roots == 0 ? b.module().Bool(false) : representation.IsNull(plain);
  }
  Inst* left = representation.AddressOf(first, nullptr);
  Inst* right = representation.AddressOf(second, nullptr);
  if (!IsVector(left->type())) {
    require(left, right);
    if (!has_null) require(representation.SlotOf(first), representation.SlotOf(second));
    // A root that does not escape has no range of addresses, and no address leads into it.
    if (const Pointer& plain = first.address ? second : first; !plain.address && plain.fact.roots != 0) {
      const auto escapes = [&](RootId root) { return b.module().U32(tools.points_to.roots[root].escapes ? 1 : 0); };
      require(representation.ByRoot(plain, {Question::Kind::kEscapes}, escapes), b.module().U32(1));
    }
    return result;
  }
  for (const uint32_t word : {0U, 1U}) {
    Inst* left_word = b.Extract(left, word);
    require(left_word, b.Extract(right, word));
  }
  return result;
}

// In a buffer of 4 GiB the bytes between two positions take 33 bits with their sign.
Inst* LongDifference(Builder& b, Inst* type, Inst* end, Inst* start, int64_t stride) {
  Inst* is_negative = b.Compare(spv::OpULessThan, end, start);
  Inst* bytes = b.Binary(spv::OpISub, end, start);
  Inst* magnitude = b.Select(is_negative, b.Unary(spv::OpSNegate, bytes), bytes);
  Inst* count = b.ResizeInt(type, b.Binary(spv::OpUDiv, magnitude, static_cast<uint64_t>(stride)));
  return b.Select(is_negative, b.Unary(spv::OpSNegate, count), count);
}

Inst* Difference(const OperationTools& tools, const Inst* inst, const Pointer& first, const Pointer& second) {
  Builder& b = tools.b;
  Representation& representation = tools.representation;
  Inst* pointee = Pointee(BinaryOp(inst).left()->type());
  const bool is_open = tools.points_to.specialized.IsOpen(pointee);
  const auto stride =
      static_cast<int64_t>(std::max<uint64_t>(tools.context.layout().PointerStride(BinaryOp(inst).left()->type()), 1));
  const bool has_addresses = first.address && second.address;
  if (BitWidth(inst->type()) == 64 && IsVector(representation.address_type()) && !is_open) {
    if (has_addresses &&
        (first.fact.foreign || first.fact.roots == 0 || tools.points_to.roots.HasDevice(first.fact.roots))) {
      Inst* end = b.Bitcast(inst->type(), first.address);
      return DivideExactly(b, b.Binary(spv::OpISub, end, b.Bitcast(inst->type(), second.address)), stride);
    }
    const auto is_buffer = [&](RootId root) { return IsStorageBuffer(tools.points_to.roots[root].variable); };
    if (std::ranges::any_of(tools.points_to.roots.Members(first.fact.roots), is_buffer)) {
      Inst* end = representation.PositionOf(first);
      return LongDifference(b, inst->type(), end, representation.PositionOf(second), stride);
    }
  }
  // If both may be null, their offsets may mean nothing.
  const auto position = [&](const Pointer& pointer) {
    return has_addresses ? representation.PositionOf(pointer) : pointer.offset.InBytes(b);
  };
  Inst* end = position(first);
  Inst* bytes = b.Binary(spv::OpISub, end, position(second));
  if (is_open) {
    Inst* units = DivideExactly(b, bytes, tools.context.layout().Alignment(pointee));
    return b.ResizeInt(inst->type(), b.Binary(spv::OpSDiv, units, tools.points_to.specialized.Size(pointee)), true);
  }
  return b.ResizeInt(inst->type(), DivideExactly(b, bytes, stride), true);
}

Inst* MemorySemantics(const OperationTools& tools, const Inst* inst, const Pointer& pointer) {
  Module& module = tools.context.module();
  if (pointer.fact.roots == 0) return module.Null(inst->type());
  return tools.representation.ByRoot(pointer, {Question::Kind::kSemantics, inst->type()->index()}, [&](RootId root) {
    const spv::StorageClass storage = KernelStorageOf(tools.points_to.roots[root]);
    if (storage == spv::StorageClassFunction) return module.Null(inst->type());
    return module.Int(inst->type(), storage == spv::StorageClassWorkgroup
                                        ? spv::MemorySemanticsWorkgroupMemoryMask
                                        : spv::MemorySemanticsCrossWorkgroupMemoryMask);
  });
}

}  // namespace

bool IsPointerOperation(spv::Op op) {
  return op == spv::OpPtrEqual || op == spv::OpPtrNotEqual || op == spv::OpIEqual || op == spv::OpINotEqual ||
         op == spv::OpPtrDiff || op == spv::OpConvertPtrToU || op == spv::OpBitcast ||
         op == spv::OpGenericPtrMemSemantics;
}

Inst* LowerPointerOperation(const OperationTools& tools, const Inst* inst, const Pointer& first,
                            const Pointer& second) {
  Builder& b = tools.b;
  switch (inst->op()) {
    case spv::OpPtrEqual:
    case spv::OpIEqual: return AreEqual(tools, first, second);
    case spv::OpPtrNotEqual:
    case spv::OpINotEqual: {
      Inst* equal = AreEqual(tools, first, second);
      return ConstantBits(equal) ? b.module().Bool(ConstantBits(equal) == 0U) : b.Unary(spv::OpLogicalNot, equal);
    }
    case spv::OpPtrDiff: return Difference(tools, inst, first, second);
    case spv::OpGenericPtrMemSemantics: return MemorySemantics(tools, inst, first);
    default:
      if (IsPointer(inst->type())) {
        tools.context.Error(Code::kUnsupported, inst, "a variable has no device address that it could be cast to");
      }
      return FromAddress(b, inst->type(), tools.representation.AddressOf(first, inst));
  }
}

Pointer CastToStorage(const OperationTools& tools, const Inst* cast, Pointer pointer) {
  Module& module = tools.context.module();
  Inst* address = tools.representation.AddressOf(pointer, cast);
  pointer.fact.may_be_integer = true;
  pointer.address = address;
  if (pointer.fact.roots == 0) return pointer;
  const uint32_t wanted_storage = cast->literal(1);
  Inst* matches = tools.representation.ByRoot(
      pointer, {Question::Kind::kIsInStorage, wanted_storage},
      [&](RootId root) { return module.Bool(KernelStorageOf(tools.points_to.roots[root]) == wanted_storage); });
  pointer.address = tools.b.Select(matches, address, module.Null(address->type()));
  return pointer;
}

Inst* ToAddress(Builder& b, Inst* address_type, Inst* data) {
  Module& module = b.module();
  if (!IsInt(data->type())) return b.Bitcast(address_type, data);
  if (!IsVector(address_type)) return b.ResizeInt(address_type, data);
  if (const std::optional<uint64_t> bits = ConstantBits(data)) {
    return module.Composite(address_type,
                            {module.Int(module.U32Type(), *bits), module.Int(module.U32Type(), *bits >> 32)});
  }
  if (BitWidth(data->type()) > 32) return b.Bitcast(address_type, b.ResizeInt(module.IntType(64), data));
  return b.Construct(address_type, {b.ResizeInt(module.U32Type(), data), module.U32(0)});
}

}  // namespace spvlegal
