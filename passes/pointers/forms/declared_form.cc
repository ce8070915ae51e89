#include "passes/pointers/forms/declared_form.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/ir/query.h"
#include "core/transform/split_access.h"

namespace spvlegal {
namespace {

bool IsZero(const Offset& offset) { return offset.is_constant() && offset.constant() == 0; }

// What the type leaves open of where the lanes of a matrix or a column are.
std::pair<bool, uint32_t> MatrixLayout(Layout& layout, Shape shape) {
  while (IsArray(shape.type)) shape = Layout::Part(shape, 0);
  if (IsMatrix(shape.type)) return {shape.row_major, layout.MatrixStride(shape)};
  if (IsVector(shape.type) && shape.row_major) return {true, shape.matrix_stride};
  return {false, 0};
}

}  // namespace

bool DeclaredForm::Fits(const Access& access) {
  // Only words have atomics.
  if (access.kind == AccessKind::kAtomic && IsInt(access.shape.type) && BitWidth(access.shape.type) < 32) return false;
  builder_ = nullptr;
  paths_.Members(access.path, root_type_, members_);
  needs_exact_type_ = access.kind != AccessKind::kLoad && access.kind != AccessKind::kStore;
  if (access.kind == AccessKind::kLength) return access.shape.type == root_type_ && IsZero(access.offset);
  if (needs_exact_type_) return Locate(access.shape, access.offset) != nullptr;
  uint32_t budget = limits::kValueParts;
  return CanSplit({&layout_, access.shape}, [&](const BytePlace& part) {
    if (budget-- == 0) return Verdict::kImpossible;
    return Locate(part.shape, access.offset.Plus(part.offset)) ? Verdict::kWhole : Verdict::kInParts;
  });
}

void DeclaredForm::Emit(Builder& builder, Storage& storage, const Access& access) {
  builder_ = &builder.Before(access.inst);
  paths_.Members(access.path, root_type_, members_);
  needs_exact_type_ = access.kind != AccessKind::kLoad && access.kind != AccessKind::kStore;
  if (needs_exact_type_) {
    Locate(access.shape, access.offset);
    return access.inst->set_operand(access.operand, storage.Chain(access, indices_));
  }
  const auto load = [&](const BytePlace& part) -> Inst* {
    if (!Locate(part.shape, access.offset.Plus(part.offset))) return nullptr;
    return builder.Bitcast(part.type(), storage.Load(access, storage.Chain(access, indices_)));
  };
  const auto store = [&](const BytePlace& part, Inst* value) {
    Inst* found = Locate(part.shape, access.offset.Plus(part.offset));
    if (!found) return false;
    Inst* pointer = storage.Chain(access, indices_);
    storage.Store(access, pointer, builder.Bitcast(found, value));
    return true;
  };
  SplitAccess(builder, access.inst, BytePlace{&layout_, access.shape}, load, store);
}

bool DeclaredForm::Matches(const Inst* found, const Inst* wanted) const {
  if (found == wanted || needs_exact_type_) return found == wanted;
  return IsNumeric(found) && IsNumeric(wanted) && BitWidth(found) * Lanes(found) == BitWidth(wanted) * Lanes(wanted) &&
         BitWidth(found) % 8 == 0 && BitWidth(wanted) % 8 == 0 && BitWidth(wanted) != 24 && BitWidth(wanted) != 48;
}

Inst* DeclaredForm::Locate(const Shape& sought, Offset offset) {
  Inst* wanted = sought.type;
  const auto lies_alike = [&](const Shape& found) {
    return MatrixLayout(layout_, found) == MatrixLayout(layout_, sought);
  };
  indices_.clear();
  size_t depth = 0;
  room_ = layout_.PaddedSize({root_type_});
  for (Shape shape = {root_type_};;) {
    if (IsZero(offset) && Matches(shape.type, wanted) && lies_alike(shape)) return shape.type;
    uint32_t member = 0;
    if (IsStruct(shape.type)) {
      const std::optional<uint32_t> chosen = ChooseMember(shape, offset, depth++);
      if (!chosen) return nullptr;
      member = *chosen;
      const uint64_t start = layout_.PartOffset(shape, member);
      offset = offset.Plus(-static_cast<int64_t>(start));
      room_ = shape.type->size() == 1 && room_ > start ? room_ - start : 0;
      if (builder_) indices_.emplace_back(builder_->module().U32(member));
    } else if (IsMatrix(shape.type) && shape.row_major) {
      if (IsVector(wanted) && !lies_alike(Layout::Part(shape, 0))) return nullptr;
      if (!TakeRowMajorIndices(shape, wanted, offset) || !IsZero(offset)) return nullptr;
      Inst* found = IsVector(wanted) ? ElementType(shape.type) : ElementType(ElementType(shape.type));
      return Matches(found, wanted) && Lanes(found) == Lanes(wanted) ? found : nullptr;
    } else if (!IsComposite(shape.type) || !TakeIndex(offset, layout_.Stride(shape), PartCount(shape.type))) {
      return nullptr;
    }
    shape = Layout::Part(shape, member);
  }
}

std::optional<uint32_t> DeclaredForm::ChooseMember(const Shape& shape, const Offset& offset, size_t depth) {
  const uint32_t count = shape.type->size();
  if (count == 1) return 0;
  if (depth < members_.size() && members_[depth] < count) return members_[depth];
  const std::optional<int64_t> reach = offset.Reach();
  const auto holds = [&](uint32_t member) {
    const auto start = static_cast<int64_t>(layout_.PartOffset(shape, member));
    const Shape part = Layout::Part(shape, member);
    const bool is_open = IsOpenArray(part.type) && member + 1 == count;
    return start <= offset.constant() &&
           (is_open || offset.constant() + *reach < start + static_cast<int64_t>(layout_.Size(part)));
  };
  if (!reach || count == 0) return std::nullopt;
  // Members are nearly always in the order of their offsets.
  uint32_t low = 0;
  for (uint32_t high = count; high - low > 1;) {
    const uint32_t middle = (low + high) / 2;
    (static_cast<int64_t>(layout_.PartOffset(shape, middle)) <= offset.constant() ? low : high) = middle;
  }
  for (uint32_t i = 0; i < count; ++i) {
    if (holds((low + i) % count)) return (low + i) % count;
  }
  return std::nullopt;
}

// Moves the whole elements of `offset` into a new index, and leaves what lies within one element.
bool DeclaredForm::TakeIndex(Offset& offset, uint64_t stride, std::optional<uint64_t> count) {
  if (stride == 0 || stride >> 31 != 0) return false;
  const auto size = static_cast<int64_t>(stride);
  // No index leads to the padding after the last part, as in a three-lane vector, though a union may keep data there.
  const uint64_t room = std::exchange(room_, stride);
  if (can_retype_ && count && *count < (room + stride - 1) / stride) {
    const std::optional<int64_t> furthest = offset.Reach();
    if (!furthest || offset.constant() + *furthest >= static_cast<int64_t>(*count * stride)) return false;
  }
  Offset whole(offset.constant());
  Offset within(FloorMod(offset.constant(), size));
  for (const Term& term : offset.terms()) (term.stride % size == 0 ? whole : within).Append(term);

  const std::optional<int64_t> reach = within.Reach();
  if (reach && within.constant() + *reach < size) {
    const int64_t index = FloorDiv(whole.constant(), size);
    if (whole.is_constant() && (index < 0 || (count && std::cmp_greater_equal(index, *count)))) return false;
    if (builder_) indices_.emplace_back(whole.InUnits(*builder_, size));
    offset = within;
    return true;
  }
  if (!may_divide_) return false;
  const int64_t unit = std::gcd(size, offset.congruence().period);
  Term rest = {nullptr, static_cast<int32_t>(unit), static_cast<uint32_t>(size / unit)};
  if (builder_) {
    Inst* units = offset.InUnits(*builder_, unit);
    indices_.emplace_back(builder_->Binary(spv::OpUDiv, units, rest.bound));
    rest.index = builder_->Binary(spv::OpUMod, units, rest.bound);
  }
  offset = {FloorMod(offset.constant(), unit), rest};
  return true;
}

// The bytes are rows of columns, but the chain goes to the column first.
bool DeclaredForm::TakeRowMajorIndices(const Shape& matrix, Inst* wanted, Offset& offset) {
  const Inst* column = ElementType(matrix.type);
  room_ = 0;
  if (!IsVector(wanted) && !TakeIndex(offset, layout_.MatrixStride(matrix), Lanes(column))) return false;
  room_ = 0;
  if (!TakeIndex(offset, layout_.Stride(matrix), PartCount(matrix.type))) return false;
  if (!IsVector(wanted) && builder_) std::swap(indices_.back(), indices_[indices_.size() - 2]);
  return true;
}

}  // namespace spvlegal
