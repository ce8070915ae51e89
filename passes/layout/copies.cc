#include "passes/layout/copies.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"

namespace spvlegal {
namespace {

// Longer copies become loops.
constexpr uint64_t kMaxUnrolledBytes = 256;
// From this size on, LLVM makes a memmove into a loop that compares the addresses.
constexpr uint64_t kSmallestMoveLoop = 1024;

struct Piece {
  uint64_t offset;
  Inst* type;
};

struct Side {
  Inst* pointer;
  uint32_t alignment;
};

bool IsOnDevice(const Side& side) { return IsDeviceAddress(side.pointer->type()); }

bool MayBeInBuffer(const Side& side) {
  const Inst* pointer = side.pointer;
  while (pointer->op() == spv::OpBitcast && IsPointer(SourceOf(pointer)->type())) pointer = SourceOf(pointer);
  const spv::StorageClass storage = StorageOf(pointer->type());
  return storage == spv::StorageClassCrossWorkgroup || storage == spv::StorageClassGeneric ||
         storage == spv::StorageClassStorageBuffer;
}

// The widest integer to copy by, in bytes. Behind a device address no later pass mends a misaligned one.
uint32_t UnitOf(const Side& target, const Side& source) {
  const auto widest = [](const Side& side) { return IsOnDevice(side) ? std::clamp(side.alignment, 1U, 4U) : 4U; };
  return std::bit_floor(std::min(widest(target), widest(source)));
}

class CopyLowering {
 public:
  explicit CopyLowering(PassContext& context) : module_(context.module()), layout_(context.layout()), b_(module_) {}

  bool CopyByValueParameters(Function* function) {
    if (!function->entry()) return false;
    return ReplaceParameters(module_, function, IsCopiedByCallee,
                             [&](Inst* old, uint32_t /*index*/, NewParameters& parameters) {
                               Inst* copy = b_.AtStart(function->entry()).Local(Pointee(old->type()));
                               b_.Emit(spv::OpCopyMemory, nullptr, {copy, parameters.Add(old->type())});
                               b_.Replace(old, b_.Bitcast(old->type(), copy));
                             });
  }

  void Lower(Inst* inst) {
    switch (inst->op()) {
      case spv::OpLifetimeStart:
      case spv::OpLifetimeStop: return inst->Erase();
      case spv::OpPtrCastToGeneric:
      case spv::OpGenericCastToPtr: return module_.Rewrite(inst, spv::OpBitcast, inst->operands());
      case spv::OpCopyMemory:
      case spv::OpCopyMemorySized: copies_.push_back(inst); return;
      default: return;
    }
  }

  // Last first, so that splitting a block for a loop moves little.
  void LowerCopies() {
    for (; !copies_.empty(); copies_.pop_back()) {
      Inst* copy = copies_.back();
      b_.Before(copy);
      const bool is_sized = copy->op() == spv::OpCopyMemorySized;
      const CopyOperands operands = CopyOperandsOf(copy);
      writes_ = operands.target;
      reads_ = operands.source;
      const Side target = {CopyOp(copy).target(), writes_.alignment};
      Side source = {CopyOp(copy).source(), reads_.alignment};
      // clang writes the target's alignment in a lone mask, so it is believed of the source only where one is needed.
      if (!operands.has_two_masks && !IsOnDevice(source)) source.alignment = 0;
      // LLVM has one flag for a whole copy, which may show in the first mask alone.
      reads_.flags |= writes_.flags & spv::MemoryAccessVolatileMask;
      Inst* type = Pointee(target.pointer->type());
      if (is_sized) {
        // rust-gpu marks the destination, since the copy has no result to mark.
        if (target.pointer->parent()) module_.SetZombie(target.pointer, "");
        CopyBytes(target, source, CopyOp(copy).size());
      } else if (module_.semantics.has_c_memory && !has_open_length_(type)) {
        CopyBytes(target, source, module_.Int(module_.U32Type(), layout_.PaddedSize({type})));
      } else {
        // In a kernel the source may point to anything.
        if (module_.semantics.has_c_memory) {
          source.pointer = b_.Bitcast(module_.PointerType(StorageOf(source.pointer->type()), type), source.pointer);
        }
        Store({target.pointer, 0}, b_.Reshape(type, Load({source.pointer, 0})));
      }
      copy->Erase();
    }
  }

 private:
  // The two may overlap: clang writes memmove as a plain copy.
  void CopyBytes(const Side& target, const Side& source, Inst* size) {
    const std::optional<uint64_t> bytes = ConstantBits(size);
    const uint32_t unit = UnitOf(target, source);
    if (bytes && *bytes <= kMaxUnrolledBytes) {
      std::vector<Piece> pieces;
      uint64_t end = 0;
      Inst* type = TypeOfSize(target.pointer, *bytes);
      if (!type) type = TypeOfSize(source.pointer, *bytes);
      if (type && !IsOnDevice(target) && !IsOnDevice(source)) AddTypedPieces({type}, 0, end, pieces);
      AddWords(end, *bytes, pieces, unit);
      std::vector<Inst*> values;
      for (const Piece& piece : pieces) values.push_back(Load(AtPiece(source, piece)));
      for (size_t i = 0; i < pieces.size(); ++i) Store(AtPiece(target, pieces[i]), values[i]);
      return;
    }
    Inst* length = b_.ResizeInt(module_.U32Type(), size);
    const bool has_tail = bytes ? *bytes % unit != 0 : unit > 1;
    if (module_.semantics.has_c_memory && bytes && *bytes < kSmallestMoveLoop && MayBeInBuffer(target) &&
        MayBeInBuffer(source)) {
      // No direction is safe between two arguments that overlap.
      Inst* words = module_.U32(static_cast<uint32_t>(*bytes + 3) / 4);
      const Side between = {b_.Local(module_.ArrayType(module_.U32Type(), words)), 4};
      CopyInLoops(between, source, length, has_tail);
      return CopyInLoops(target, between, length, has_tail);
    }
    CopyInLoops(target, source, length, has_tail);
  }

  // In bytes. Memory of two kinds does not overlap.
  Inst* Distance(const Side& target, const Side& source) {
    if (IsOnDevice(target) != IsOnDevice(source)) return module_.U32(0);
    if (IsOnDevice(target)) {
      Inst* words = module_.VectorType(module_.U32Type(), 2);
      Inst* low = b_.Extract(b_.Bitcast(words, target.pointer), 0);
      return b_.Binary(spv::OpISub, low, b_.Extract(b_.Bitcast(words, source.pointer), 0));
    }
    Inst* to = AtElement(target, 8, module_.U32(0)).pointer;
    Inst* distance = b_.Emit(spv::OpPtrDiff, module_.U32Type(), {to, b_.Bitcast(to->type(), source.pointer)});
    module_.Decorate(distance, kWithinOneVariable);
    return distance;
  }

  // Words go in the direction that overwrites nothing unread. The bytes after them are read first and written last.
  void CopyInLoops(const Side& target, const Side& source, Inst* length, bool has_tail) {
    Inst* zero = module_.U32(0);
    Inst* one = module_.U32(1);
    const uint32_t unit = UnitOf(target, source);
    const auto unit_shift = static_cast<uint64_t>(std::countr_zero(unit));
    Inst* word_count = b_.Binary(spv::OpShiftRightLogical, length, unit_shift);
    Inst* tail_start = b_.Binary(spv::OpShiftLeftLogical, word_count, unit_shift);
    const auto shift_of = [&](Inst* i) {
      return b_.Binary(spv::OpShiftLeftLogical, b_.Binary(spv::OpBitwiseAnd, i, 3), 3);
    };
    const auto read_byte = [&](std::span<Inst*> carried) {
      Inst* byte = b_.ResizeInt(module_.U32Type(), Load(AtElement(source, 8, carried[0])));
      carried[1] =
          b_.Binary(spv::OpBitwiseOr, carried[1], b_.Binary(spv::OpShiftLeftLogical, byte, shift_of(carried[0])));
      carried[0] = b_.Binary(spv::OpIAdd, carried[0], 1);
    };
    const auto has_more = [&](std::span<Inst* const> carried) {
      return b_.Compare(spv::OpULessThan, carried[0], length);
    };
    Inst* tail = has_tail ? b_.While({tail_start, zero}, has_more, read_byte)[1] : nullptr;

    Inst* goes_down = b_.Compare(spv::OpSGreaterThan, Distance(target, source), zero);
    Inst* last = b_.Binary(spv::OpISub, word_count, 1);
    b_.For(zero, word_count, one, [&](Inst* i) {
      Inst* word = b_.Select(goes_down, b_.Binary(spv::OpISub, last, i), i);
      Inst* value = Load(AtElement(source, 8 * unit, word));
      Store(AtElement(target, 8 * unit, word), value);
    });

    if (!has_tail) return;
    b_.For(tail_start, length, one, [&](Inst* i) {
      Inst* byte = b_.ResizeInt(module_.IntType(8), b_.Binary(spv::OpShiftRightLogical, tail, shift_of(i)));
      Store(AtElement(target, 8, i), byte);
    });
  }

  // What the pointer pointed to before it was cast, if that has the size of the copy.
  Inst* TypeOfSize(Inst* pointer, uint64_t bytes) {
    for (; IsPointer(pointer->type()); pointer = SourceOf(pointer)) {
      Inst* type = Pointee(pointer->type());
      if (layout_.PaddedSize({type}) == bytes) return type;
      if (pointer->op() != spv::OpBitcast) break;
    }
    return nullptr;
  }

  // Copying field by field lets both sides keep their types. The gaps are copied too: in a union they hold data.
  void AddTypedPieces(const Shape& shape, uint64_t offset, uint64_t& end, std::vector<Piece>& pieces) {
    Inst* type = shape.type;
    const uint64_t size = layout_.Size(shape);
    if (offset < end || size == 0) return;
    if (IsAggregate(type)) {
      for (uint64_t i = 0; i < PartCount(type).value_or(0); ++i) {
        AddTypedPieces(Layout::Part(shape, i), offset + layout_.PartOffset(shape, i), end, pieces);
      }
      return;
    }
    const Inst* scalar = ScalarOf(type);
    const bool is_number = IsInt(scalar) || IsFloat(scalar);
    if (!IsPointer(type) && (!is_number || BitWidth(type) < 32 || !std::has_single_bit(BitWidth(type)))) return;
    AddWords(end, offset, pieces);
    // A pointer field may hold an integer, and no copy should bring in Int64.
    const bool as_words = IsPointer(type) || (IsInt(type) && size == 8);
    pieces.push_back(
        {offset, as_words ? module_.VectorType(module_.U32Type(), static_cast<uint32_t>(size / 4)) : type});
    end = offset + size;
  }

  void AddWords(uint64_t from, uint64_t to, std::vector<Piece>& pieces, uint32_t unit = 4) {
    while (from < to) {
      uint32_t size = unit;
      while (from % size != 0 || from + size > to) size /= 2;
      pieces.push_back({from, module_.IntType(size * 8)});
      from += size;
    }
  }

  Inst* ElementPointer(const Side& side, Inst* element, Inst* index) {
    Inst* type = module_.PointerType(StorageOf(side.pointer->type()), element);
    if (IsOnDevice(side)) return b_.Bitcast(type, b_.StepAddress(side.pointer, index, layout_.Size(element), element));
    Inst* base = b_.Bitcast(type, side.pointer);
    return ConstantBits(index) == 0U ? base : b_.Emit(spv::OpPtrAccessChain, type, {base, index});
  }

  Side AtPiece(const Side& side, const Piece& piece) {
    Inst* offset = module_.Int(module_.U32Type(), piece.offset);
    Inst* pointer = IsOnDevice(side) ? b_.StepAddress(side.pointer, offset, 1, piece.type)
                                     : ElementPointer(side, module_.IntType(8), offset);
    return {b_.Bitcast(module_.PointerType(StorageOf(pointer->type()), piece.type), pointer),
            1U << std::countr_zero(piece.offset | std::max(side.alignment, 1U))};
  }

  Side AtElement(const Side& side, uint32_t width, Inst* index) {
    return {ElementPointer(side, module_.IntType(width), index), std::clamp(side.alignment, 1U, width / 8)};
  }

  Inst* WithOperands(Inst* access, MemoryOperands operands, uint32_t alignment) {
    operands.alignment = alignment;
    return SetMemoryOperands(module_, access, operands);
  }

  Inst* Load(const Side& from) { return WithOperands(b_.Load(from.pointer), reads_, from.alignment); }

  void Store(const Side& to, Inst* value) { WithOperands(b_.Store(to.pointer, value), writes_, to.alignment); }

  Module& module_;
  Layout& layout_;
  Builder b_;
  TypeContains has_open_length_{IsOpenArray};
  std::vector<Inst*> copies_;
  // Of the copy at hand.
  MemoryOperands reads_;
  MemoryOperands writes_;
};

}  // namespace

bool LowerCopies(PassContext& context) {
  Module& module = context.module();
  CopyLowering lowering(context);
  bool changed = false;
  for (Function* function : module.functions) changed |= lowering.CopyByValueParameters(function);
  if (!module.MentionsAny({spv::OpCopyMemory, spv::OpCopyMemorySized, spv::OpLifetimeStart, spv::OpLifetimeStop,
                           spv::OpPtrCastToGeneric, spv::OpGenericCastToPtr})) {
    return changed;
  }
  module.ForEachInst([&](Inst* inst) { lowering.Lower(inst); });
  lowering.LowerCopies();
  return true;
}

}  // namespace spvlegal
