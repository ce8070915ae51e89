#include "passes/pointers/forms/device_runs.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <tuple>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/effects.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// A shorter run does not pay for the test of its address.
constexpr size_t kLeastWords = 2;
constexpr size_t kMostWords = 4;

struct Place {
  Inst* base = nullptr;
  uint64_t offset = 0;
};

struct Piece {
  Inst* access;
  Place place;
  uint32_t bytes;
  uint32_t position;  // In the order of the code.
};

// Pieces that lie one after another, and fill whole words.
struct Run {
  std::vector<Piece> pieces;
  Piece anchor;  // The first load, or the last store.
};

bool IsOfTheInvocation(const Inst* access) {
  const spv::StorageClass storage = StorageOf(AccessedPointer(access)->type());
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

// Gathers loads that no write separates, and stores from one base that nothing separates.
class RunFinder {
 public:
  std::vector<Run> Find(const Module& module) {
    module.ForEachInst([this](Inst* inst) { Visit(inst); });
    std::ranges::sort(runs_, {}, [](const Run& run) { return run.anchor.position; });
    return std::move(runs_);
  }

 private:
  Place PlaceOf(Inst* address) const {
    const Place known = places_.Get(address);
    return known.base ? known : Place{address};
  }

  void Visit(Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpIAdd && IsInt(inst->type())) {
      if (const std::optional<uint64_t> step = ConstantBits(BinaryOp(inst).right())) {
        const Place from = PlaceOf(BinaryOp(inst).left());
        places_[inst] = {from.base, from.offset + *step};
      }
    }
    const bool is_access = op == spv::OpLoad || op == spv::OpStore;
    if (is_access && (IsOfTheInvocation(inst) || AddPiece(inst))) return;
    const Effects effects = EffectsOf(inst);
    if (effects.is_observable || IsTerminator(op) || (effects.reads && is_storing_)) Flush();
  }

  bool AddPiece(Inst* access) {
    const Inst* pointer = AccessedPointer(access);
    const Inst* type = AccessedType(access);
    if (pointer->op() != spv::OpConvertUToPtr || !IsInt(type) || BitWidth(type) > 16 ||
        MemoryOperandsOf(access).flags != 0) {
      return false;
    }
    const Place place = PlaceOf(SourceOf(pointer));
    const bool stores = access->op() == spv::OpStore;
    const bool may_alias = stores && !window_.empty() && window_.back().place.base != place.base;
    if (stores != is_storing_ || may_alias) Flush();
    is_storing_ = stores;
    window_.push_back({access, place, BitWidth(type) / 8, ++position_});
    return true;
  }

  static bool Overlap(const Piece& first, const Piece& next) {
    return next.place.offset - first.place.offset < first.bytes;
  }

  static bool Adjoin(const Piece& first, const Piece& next) {
    return first.place.base == next.place.base && first.bytes == next.bytes &&
           next.place.offset - first.place.offset == first.bytes;
  }

  void Flush() {
    std::ranges::sort(window_, {}, [](const Piece& piece) {
      return std::tuple(piece.place.base->index(), static_cast<int64_t>(piece.place.offset), piece.position);
    });
    // Stores to one byte have to keep their order.
    if (is_storing_ && std::ranges::adjacent_find(window_, Overlap) != window_.end()) window_.clear();
    for (std::span<const Piece> rest = window_; !rest.empty();) {
      const size_t per_word = 4 / rest[0].bytes;
      size_t count = 1;
      while (count < std::min(rest.size(), kMostWords * per_word) && Adjoin(rest[count - 1], rest[count])) ++count;
      if (count >= kLeastWords * per_word) AddRun(rest.first(count -= count % per_word));
      rest = rest.subspan(count);
    }
    window_.clear();
  }

  void AddRun(std::span<const Piece> pieces) {
    const auto [first, last] = std::ranges::minmax(pieces, {}, &Piece::position);
    runs_.push_back({{pieces.begin(), pieces.end()}, is_storing_ ? last : first});
  }

  InstMap<Place> places_;
  std::vector<Piece> window_;
  bool is_storing_ = false;
  uint32_t position_ = 0;
  std::vector<Run> runs_;
};

class RunMerger {
 public:
  RunMerger(Module& module, const Run& run)
      : module_(module),
        b_(module),
        pieces_(run.pieces),
        bytes_(pieces_[0].bytes),
        words_type_(module.VectorType(module.U32Type(), static_cast<uint32_t>(pieces_.size()) * bytes_ / 4)) {
    address_ = b_.Before(run.anchor.access).Binary(spv::OpIAdd, pieces_[0].place.base, pieces_[0].place.offset);
    Inst* low_bits = b_.Binary(spv::OpBitwiseAnd, b_.ResizeInt(module.U32Type(), address_), 3);
    is_aligned_ = b_.Compare(spv::OpIEqual, low_bits, module.U32(0));
  }

  void MergeLoads() {
    Inst* words = b_.IfElse(
        is_aligned_, [&] { return Aligned(b_.Load(PointerTo(words_type_, 0)), 4); },
        [&] { return Pack([&](size_t i) { return Aligned(b_.Load(PointerTo(TypeOf(i), i * bytes_)), bytes_); }); });
    std::vector<Inst*> values;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      Inst* word = b_.Extract(words, static_cast<uint32_t>(i * bytes_ / 4));
      values.push_back(b_.ResizeInt(TypeOf(i), b_.Binary(spv::OpShiftRightLogical, word, ShiftOf(i))));
    }
    for (size_t i = 0; i < pieces_.size(); ++i) pieces_[i].access->ReplaceWith(values[i]);
  }

  void MergeStores() {
    const auto value = [&](size_t i) { return StoreOp(pieces_[i].access).value(); };
    b_.If(is_aligned_, [&] {
      Inst* words = Pack(value);
      Aligned(b_.Store(PointerTo(words_type_, 0), words), 4);
    });
    b_.If(b_.Unary(spv::OpLogicalNot, is_aligned_), [&] {
      for (size_t i = 0; i < pieces_.size(); ++i) Aligned(b_.Store(PointerTo(TypeOf(i), i * bytes_), value(i)), bytes_);
    });
    for (const Piece& piece : pieces_) piece.access->Erase();
  }

 private:
  Inst* TypeOf(size_t piece) const { return AccessedType(pieces_[piece].access); }
  uint64_t ShiftOf(size_t piece) const { return piece * bytes_ % 4 * 8; }

  Inst* PointerTo(Inst* type, uint64_t offset) {
    return b_.Emit(spv::OpConvertUToPtr, module_.PointerType(spv::StorageClassPhysicalStorageBuffer, type),
                   {b_.Binary(spv::OpIAdd, address_, offset)});
  }

  Inst* Aligned(Inst* access, uint32_t alignment) {
    return SetMemoryOperands(module_, access, {.alignment = alignment});
  }

  template <typename ValueOf>
  Inst* Pack(const ValueOf& value_of) {
    std::vector<Operand> words(Lanes(words_type_), module_.U32(0));
    for (size_t i = 0; i < pieces_.size(); ++i) {
      Inst* bits = b_.Binary(spv::OpShiftLeftLogical, b_.ResizeInt(module_.U32Type(), value_of(i)), ShiftOf(i));
      Operand& word = words[i * bytes_ / 4];
      word = b_.Binary(spv::OpBitwiseOr, word.id(), bits);
    }
    return b_.Construct(words_type_, words);
  }

  Module& module_;
  Builder b_;
  std::span<const Piece> pieces_;
  uint32_t bytes_;
  Inst* words_type_;
  Inst* address_ = nullptr;
  Inst* is_aligned_ = nullptr;
};

}  // namespace

void MergeDeviceRuns(Module& module) {
  const std::vector<Run> runs = RunFinder().Find(module);
  // Last first, so that splitting blocks moves no instruction twice.
  for (const Run& run : std::views::reverse(runs)) {
    RunMerger merger(module, run);
    if (run.anchor.access->op() == spv::OpLoad) {
      merger.MergeLoads();
    } else {
      merger.MergeStores();
    }
  }
}

}  // namespace spvlegal
