#include "core/binary/showable.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/widths.h"

namespace spvlegal {

bool Showable::SameShape(const Inst* a, const Inst* b) {
  if (!a || !b || a->op() != b->op() || a->op() == spv::OpTypeUntypedPointerKHR) return false;
  if (a == b) return true;
  if (IsInt(a)) return BitWidth(a) == BitWidth(b);
  if (!IsComposite(a)) return IsDeviceAddress(a) && IsDeviceAddress(b);
  if (const auto found = same_shapes_.find(PairKey(a, b)); found != same_shapes_.end()) return found->second;
  bool is_same = PartCount(a) == PartCount(b);
  for (uint32_t i = 0; is_same && i < (IsStruct(a) ? a->size() : 1); ++i) is_same = SameShape(a->arg(i), b->arg(i));
  return same_shapes_[PairKey(a, b)] = is_same;
}

bool Showable::IsData(const Inst* type) {
  if (IsInt(type) || IsFloat(type)) return DeclaresWidth(module_, type);
  if (!IsComposite(type) || IsRuntimeArray(type)) return IsBool(type) || IsDeviceAddress(type);
  if (const auto found = is_data_.find(type); found != is_data_.end()) return found->second;
  bool is_data = Lanes(type) >= 1 && Lanes(type) <= 4;
  for (uint32_t i = 0; is_data && i < (IsStruct(type) ? type->size() : 1); ++i) is_data = IsData(type->arg(i));
  return is_data_[type] = is_data;
}

Inst* Showable::Scalar(const Inst* value) {
  Inst* type = value->type();
  const std::optional<uint64_t> bits = IsScalar(type) && IsData(type) ? ConstantBits(value) : std::nullopt;
  if (!bits || !type->zombie().empty()) return nullptr;
  return IsBool(type) ? module_.Bool(*bits != 0) : module_.Int(type, *bits);
}

Inst* Showable::Constant(Inst* value) {
  Inst* type = value->type();
  if (IsSpecConstant(value)) return ids_.Get(value) != 0 && IsData(type) ? value : nullptr;
  if (!IsVector(type)) return Scalar(value);
  if (!IsData(type) || !IsScalar(ElementType(type)) || Lanes(type) < 2 || !value->zombie().empty()) return nullptr;
  if (value->op() == spv::OpConstantNull) return module_.Null(type);
  if (value->op() != spv::OpConstantComposite || value->size() != Lanes(type)) return nullptr;
  std::vector<Operand> lanes;
  for (const Operand& operand : value->operands()) {
    Inst* lane = Scalar(operand.id());
    if (!lane || lane->type() != ElementType(type)) return nullptr;
    lanes.emplace_back(lane);
  }
  return module_.Composite(type, lanes);
}

}  // namespace spvlegal
