#include "passes/pointers/forms/byte_image.h"

#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"

namespace spvlegal {

ByteImage::ByteImage(Module& module, Layout& layout, Inst* constant)
    : module_(module), layout_(layout), budget_(module.instruction_limit) {
  Write({constant->type()}, constant, 0);
}

void ByteImage::Write(const Shape& shape, const Inst* constant, int64_t offset) {
  // Constants that share their parts can describe far more bytes than the file has.
  if (budget_-- == 0) throw FatalError(Code::kLimit, "an initializer expands past the output growth limit");
  if (ListsParts(constant) && !IsSpecConstant(constant)) {
    for (uint32_t i = 0; i < PartCount(shape.type).value_or(0); ++i) {
      Write(Layout::Part(shape, i), ListedPart(constant, i),
            offset + static_cast<int64_t>(layout_.PartOffset(shape, i)));
    }
    return;
  }
  if (constant->op() != spv::OpConstant && constant->op() != spv::OpConstantTrue) return;
  for (uint32_t i = 0; i < layout_.Size(shape); ++i) {
    const uint32_t byte = constant->size() == 0 ? 1 : (constant->literal(i / 4) >> (i % 4 * 8)) & 0xFF;
    if (byte != 0) words_[(offset + i) / 4] |= byte << ((offset + i) % 4 * 8);
  }
}

uint64_t ByteImage::ReadBytes(int64_t offset, uint64_t count) const {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < count && offset >= 0; ++i) {
    const auto found = words_.find((offset + i) / 4);
    if (found != words_.end()) bits |= uint64_t{(found->second >> ((offset + i) % 4 * 8)) & 0xFF} << (8 * i);
  }
  return bits;
}

Inst* ByteImage::Read(const Shape& shape, int64_t offset) {
  Inst* type = shape.type;
  if (IsBool(type)) return module_.Bool(ReadBytes(offset, 1) != 0);
  if (IsInt(type) || IsFloat(type)) {
    return BitWidth(type) <= 64 ? module_.Int(type, ReadBytes(offset, layout_.Size(type))) : nullptr;
  }
  const std::optional<uint64_t> count = PartCount(type);
  if (!count || *count > limits::kValueParts) return nullptr;
  const auto next = words_.lower_bound(offset / 4);
  if (next == words_.end() || next->first * 4 >= offset + static_cast<int64_t>(layout_.Size(shape))) {
    return module_.Null(type);
  }
  std::vector<Operand> parts;
  for (uint64_t i = 0; i < *count; ++i) {
    Inst* part = Read(Layout::Part(shape, i), offset + static_cast<int64_t>(layout_.PartOffset(shape, i)));
    if (!part) return nullptr;
    parts.emplace_back(part);
  }
  return module_.Composite(type, parts);
}

}  // namespace spvlegal
