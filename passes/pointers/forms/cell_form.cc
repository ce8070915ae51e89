#include "passes/pointers/forms/cell_form.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "core/ir/effects.h"
#include "core/ir/views.h"
#include "core/transform/split_access.h"
#include "passes/pointers/forms/byte_view.h"
#include "passes/pointers/forms/expand_atomics.h"
#include "passes/pointers/forms/words.h"

namespace spvlegal {
namespace {

bool OnlyMovesBits(spv::Op atomic) {
  return atomic == spv::OpAtomicLoad || atomic == spv::OpAtomicStore || atomic == spv::OpAtomicExchange;
}

bool Follows(const Access& first, const Access& second) {
  const auto same_term = [](const Term& a, const Term& b) { return a.index == b.index && a.stride == b.stride; };
  if (first.slot != second.slot || !std::ranges::equal(first.offset.terms(), second.offset.terms(), same_term))
    return false;
  const auto sees_memory = [](const Effects& effects) { return effects.reads || effects.is_observable; };
  const Inst* inst = first.inst->next();
  while (inst && inst != second.inst && !sees_memory(EffectsOf(inst))) inst = inst->next();
  return inst == second.inst;
}

class CellForm {
 public:
  CellForm(PassContext& context, Builder& builder, const Root& root, const CellPlan& plan, Storage& storage)
      : context_(context),
        module_(context.module()),
        layout_(context.layout()),
        b_(builder),
        root_(root),
        plan_(plan),
        storage_(storage) {}

  void Emit(const Access& access) {
    access_ = &access;
    b_.Before(access.inst);
    if (access.kind == AccessKind::kLength) return EmitLength();
    start_ = Normalize(access);
    if (access.kind == AccessKind::kAtomic) return EmitAtomic();
    if (access.kind == AccessKind::kOther) return EmitOther();
    WordAccess words(context_, b_, storage_, access, start_,
                     [this](const Offset& offset) { return WordPointer(offset); });
    if (access.kind == AccessKind::kStore) {
      Store(words, {&layout_, access.shape}, StoreOp(access.inst).value());
      words.Flush();
      return access.inst->Erase();
    }
    b_.Replace(access.inst, Load(words, {&layout_, access.shape}));
  }

  // How many of the first accesses are narrow stores near each other, with nothing between that could see memory.
  size_t CountNeighbours(std::span<const Access> accesses) {
    const auto is_narrow_store = [&](const Access& access) {
      if (access.kind != AccessKind::kStore) return false;
      const bool is_plain = !StoreOp(access.inst).has_mask() ||
                            (access.inst->literal(StoreOp::kMask) & ~spv::MemoryAccessAlignedMask) == 0;
      return is_plain && layout_.Size(access.shape) < 4 && PromisedAlignment(context_, access) == 0;
    };
    size_t count = 0;
    while (count < accesses.size() && is_narrow_store(accesses[count]) &&
           (count == 0 || Follows(accesses[count - 1], accesses[count]))) {
      ++count;
    }
    return count;
  }

  // Together they may fill words, which then need no atomics.
  void EmitNeighbours(std::span<const Access> stores) {
    access_ = &*std::ranges::min_element(stores, {}, [](const Access& each) { return each.offset.constant(); });
    b_.Before(stores.back().inst);
    start_ = Normalize(*access_);
    WordAccess words(context_, b_, storage_, *access_, start_,
                     [this](const Offset& offset) { return WordPointer(offset); });
    for (const Access& store : stores) {
      const int64_t position = store.offset.constant() - access_->offset.constant();
      Store(words, {&layout_, store.shape, position}, StoreOp(store.inst).value());
    }
    words.Flush();
    for (const Access& store : stores) store.inst->Erase();
  }

 private:
  // One term that all parts of the access share.
  Offset Normalize(const Access& access) {
    Offset offset = access.offset;
    if (const int64_t alignment = PromisedAlignment(context_, access)) {
      const auto shift = static_cast<uint64_t>(std::countr_zero(static_cast<uint64_t>(alignment)));
      offset = {0, {b_.Binary(spv::OpShiftRightLogical, offset.InBytes(b_), shift), static_cast<int32_t>(alignment)}};
    }
    const int64_t period = offset.congruence().period;
    return offset.Collapsed(b_, IsStatic(offset) ? plan_.period : period);
  }

  // Whether the place within the period is known.
  bool IsStatic(const Offset& offset) const {
    return offset.is_constant() || (plan_.period != 0 && offset.congruence().period % plan_.period == 0);
  }

  // A pointer to a cell, or to a lane of one, that can be bitcast to `type`. Null if there is none.
  Inst* CellPointer(const Shape& shape, const Offset& offset) {
    Inst* type = shape.type;
    if (!IsStatic(offset) || IsAggregate(type) || IsMatrix(type) || shape.row_major) return nullptr;
    const int64_t position = Congruence::Of(offset.constant(), plan_.period).first;
    const Cell* cell = plan_.Find(position);
    if (!cell) return nullptr;
    const auto can_cast = [&](Inst* held) {
      if (held == type || !IsNumeric(held) || !IsNumeric(type)) return held == type;
      return BitWidth(held) * Lanes(held) == BitWidth(type) * Lanes(type) && std::has_single_bit(BitWidth(type)) &&
             BitWidth(type) >= 8;
    };
    const auto lane_size = static_cast<int64_t>(layout_.Size(ScalarOf(cell->type)));
    const bool is_whole = position == cell->position && can_cast(cell->type);
    const bool is_lane =
        IsVector(cell->type) && (position - cell->position) % lane_size == 0 && can_cast(ElementType(cell->type));
    if (!is_whole && !is_lane) return nullptr;

    indices_.clear();
    if (plan_.period != 0 && HasExplicitLayout(root_.variable)) indices_.emplace_back(module_.U32(0));
    if (plan_.period != 0) indices_.emplace_back(offset.InUnits(b_, plan_.period));
    if (!plan_.is_bare()) indices_.emplace_back(module_.U32(static_cast<uint32_t>(cell - plan_.cells.data())));
    if (!is_whole) indices_.emplace_back(module_.U32(static_cast<uint32_t>((position - cell->position) / lane_size)));
    return storage_.Chain(*access_, indices_);
  }

  // The half of a cell that 64-bit atomics need whole. None if the word is not in such a cell.
  std::optional<Word> HalfOfLong(const Offset& offset) {
    Inst* long_type = plan_.long_type;
    if (!long_type) return std::nullopt;
    if (IsStatic(offset)) {
      const int64_t phase = FloorMod(offset.constant(), 8);
      Inst* pointer = CellPointer({long_type}, offset.Plus(-phase));
      if (!pointer || Pointee(pointer->type()) != long_type) return std::nullopt;
      return Word{pointer, module_.U32(static_cast<uint32_t>(phase * 8))};
    }
    Inst* word = offset.InUnits(b_, 4);
    Inst* pointer = storage_.Chain(*access_, {b_.Binary(spv::OpShiftRightLogical, word, 1)});
    return Word{pointer, b_.Binary(spv::OpShiftLeftLogical, b_.Binary(spv::OpBitwiseAnd, word, 1), 5)};
  }

  Word WordPointer(const Offset& offset) {
    if (const std::optional<Word> half = HalfOfLong(offset)) return *half;
    if (IsStatic(offset)) {
      Inst* pointer = CellPointer({module_.U32Type()}, offset);
      if (!pointer) InternalError("an access has no word in its root");
      return {pointer};
    }
    // Else only a uniform buffer has several words to the period.
    Inst* word = offset.InUnits(b_, 4);
    Inst* line = b_.Binary(spv::OpShiftRightLogical, word, 2);
    return {storage_.Chain(*access_, {module_.U32(0), line, b_.Binary(spv::OpBitwiseAnd, word, 3)})};
  }

  Inst* Load(WordAccess& words, const BytePlace& whole) {
    return LoadInParts(b_, whole, [&](const BytePlace& part) -> Inst* {
      Inst* type = part.type();
      if (layout_.Size(part.shape) == 0) return module_.Undef(type);
      if (Inst* pointer = CellPointer(part.shape, start_.Plus(part.offset))) {
        return b_.Bitcast(type, storage_.Load(*access_, pointer));
      }
      if (const Offset offset = start_.Plus(part.offset); NeedsByteView(context_, root_, type, offset))
        return LoadByBytes(b_, storage_, *access_, offset, type);
      if (IsScalar(type) || IsPointer(type)) return words.Load(type, part.offset);
      return RefuseOpaque(type) ? module_.Undef(type) : nullptr;
    });
  }

  void Store(WordAccess& words, const BytePlace& whole, Inst* stored) {
    StoreInParts(b_, whole, stored, [&](const BytePlace& part, Inst* value) {
      if (value->op() == spv::OpUndef || layout_.Size(part.shape) == 0) return true;
      if (Inst* pointer = CellPointer(part.shape, start_.Plus(part.offset))) {
        storage_.Store(*access_, pointer, b_.Bitcast(Pointee(pointer->type()), value));
        return true;
      }
      if (!IsScalar(part.type()) && !IsPointer(part.type())) return RefuseOpaque(part.type());
      if (const Offset offset = start_.Plus(part.offset); NeedsByteView(context_, root_, part.type(), offset)) {
        StoreByBytes(b_, storage_, *access_, offset, value);
      } else {
        words.Store(value, part.offset);
      }
      return true;
    });
  }

  // Returns whether the type has no parts to go on with.
  bool RefuseOpaque(const Inst* type) {
    if (PartCount(type)) return false;
    context_.Error(Code::kUnsupported, access_->inst,
                   "a value of this type has no bytes, and `" + DisplayName(root_.variable) + "` is used as bytes");
    return true;
  }

  // The access's element in a second view of a storage buffer. Null for other memory, or if it cannot be aligned.
  Inst* InView(Inst* type) {
    // Not `start_`, which counts in cells and so has forgotten any larger stride.
    const Offset& offset = access_->offset;
    const Congruence known = offset.congruence();
    const auto size = static_cast<int64_t>(layout_.Size(type));
    if (!IsStorageBuffer(root_.variable) || known.first % std::gcd(known.period, size) != 0) return nullptr;
    Inst* index = known.IsMultipleOf(size) ? offset.InUnits(b_, size)
                                           : b_.Binary(spv::OpUDiv, offset.InBytes(b_), static_cast<uint64_t>(size));
    return storage_.ViewElement(*access_, type, index);
  }

  void EmitOther() {
    const bool takes_view = IsStorageBuffer(root_.variable) && TakesAnyArray(*access_);
    Inst* pointer = takes_view ? InView(access_->shape.type) : CellPointer(access_->shape, start_);
    if (pointer && Pointee(pointer->type()) == access_->shape.type)
      return access_->inst->set_operand(access_->operand, pointer);
    context_.Error(Code::kUnsupported, access_->inst,
                   "`" + DisplayName(root_.variable) + "` has to keep its type here, but is used at another");
  }

  void EmitAtomic() {
    Inst* atomic = access_->inst;
    Inst* type = access_->shape.type;
    const auto size = static_cast<int64_t>(layout_.Size(type));
    Inst* pointer = CellPointer({type}, start_);
    Inst* held = pointer ? Pointee(pointer->type()) : nullptr;
    const bool is_part_of_word = !held && size < 4 && (IsInt(type) || IsFloat(type)) && BitWidth(type) == 8 * size;
    if (is_part_of_word && start_.congruence().IsMultipleOf(size)) return EmitAtomicInWord();
    if (held == type) return atomic->set_operand(kPointerOperand, pointer);
    if (IsInt(held) && (IsInt(type) || OnlyMovesBits(atomic->op()))) return EmitAtomicAs(pointer);
    if (Inst* element = size >= 4 ? InView(type) : nullptr) return atomic->set_operand(kPointerOperand, element);
    if (IsInt(held) && size >= 4) return EmitAtomicOnPart({pointer, module_.U32(0)});
    if (size == 4 && start_.congruence().IsMultipleOf(4)) {
      if (const auto half = HalfOfLong(start_)) return EmitAtomicOnPart(*half);
    }
    context_.Error(Code::kUnsupported, atomic,
                   "this atomic operation is misaligned, or on bytes of `" + DisplayName(root_.variable) +
                       "` that are also used at another type");
  }

  void EmitAtomicOnPart(const Word& part) {
    ExpandAtomicOnPart(b_, access_->inst, access_->shape.type, part.pointer, part.shift);
  }

  void EmitAtomicInWord() {
    Offset word_start;
    Inst* shift = nullptr;
    if (start_.congruence().period % 4 == 0) {
      const int64_t phase = FloorMod(start_.constant(), 4);
      word_start = start_.Plus(-phase);
      shift = module_.U32(static_cast<uint32_t>(phase * 8));
    } else {
      Inst* bytes = start_.InBytes(b_);
      word_start = {0, {b_.Binary(spv::OpShiftRightLogical, bytes, 2), 4}};
      shift = b_.Binary(spv::OpShiftLeftLogical, b_.Binary(spv::OpBitwiseAnd, bytes, 3), 3);
    }
    const Word word = WordPointer(word_start);
    if (word.shift) shift = b_.Binary(spv::OpIAdd, shift, word.shift);
    PartialWords& words = storage_.partial_words();
    const bool only_reads = access_->inst->op() == spv::OpAtomicLoad;
    Inst* load = ExpandAtomicOnPart(b_, access_->inst, access_->shape.type, word.pointer, shift);
    if (only_reads) {
      words.loads.push_back(load);
    } else {
      words.stores.push_back(load);
    }
  }

  void EmitAtomicAs(Inst* pointer) {
    Inst* atomic = access_->inst;
    Inst* held = Pointee(pointer->type());
    std::vector<Operand> operands(atomic->operands().begin(), atomic->operands().end());
    operands[0] = pointer;
    const bool compares =
        atomic->op() == spv::OpAtomicCompareExchange || atomic->op() == spv::OpAtomicCompareExchangeWeak;
    for (size_t i = compares ? 4 : 3; i < operands.size(); ++i) operands[i] = b_.Bitcast(held, operands[i].id());
    Inst* result = b_.Emit(atomic->op(), atomic->type() ? held : nullptr, operands);
    if (atomic->type()) {
      b_.Replace(atomic, b_.Bitcast(atomic->type(), result));
    } else {
      atomic->Erase();
    }
  }

  void EmitLength() {
    Inst* length = access_->inst;
    const Shape holder = access_->shape;
    const uint32_t member = ArrayLengthOp(length).member();
    const uint64_t stride = layout_.Stride(Layout::Part(holder, member));
    if (!IsStorageBuffer(root_.variable) || stride == 0) {
      return context_.Error(Code::kUnsupported, length,
                            "`" + DisplayName(root_.variable) + "` has no length at run time");
    }
    Inst* words = b_.Emit(spv::OpArrayLength, module_.U32Type(), {storage_.Chain(*access_, {}), Lit(0)});
    Inst* end = b_.Binary(spv::OpShiftLeftLogical, words, 2);
    Inst* start = access_->offset.Plus(static_cast<int64_t>(layout_.PartOffset(holder, member))).InBytes(b_);
    Inst* is_short = b_.Compare(spv::OpULessThan, end, start);
    Inst* bytes = b_.Select(is_short, module_.U32(0), b_.Binary(spv::OpISub, end, start));
    b_.Replace(length, b_.ResizeInt(length->type(), b_.Binary(spv::OpUDiv, bytes, stride)));
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  Builder& b_;
  const Root& root_;
  const CellPlan& plan_;
  Storage& storage_;
  const Access* access_ = nullptr;
  Offset start_;
  std::vector<Operand> indices_;
};

}  // namespace

void EmitCellAccesses(PassContext& context, Builder& builder, const Root& root, const CellPlan& plan, Storage& storage,
                      std::span<const Access> accesses) {
  CellForm form(context, builder, root, plan, storage);
  while (!accesses.empty()) {
    const size_t count = std::max<size_t>(form.CountNeighbours(accesses), 1);
    if (count > 1) {
      form.EmitNeighbours(accesses.first(count));
    } else {
      form.Emit(accesses[0]);
    }
    accesses = accesses.subspan(count);
  }
}

}  // namespace spvlegal
