#include "passes/pointers/blocks/layout_variants.h"

#include <algorithm>
#include <iterator>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"
#include "core/transform/retype.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

bool IsLayout(spv::Decoration kind) {
  return kind == spv::DecorationOffset || kind == spv::DecorationMatrixStride || kind == spv::DecorationRowMajor ||
         kind == spv::DecorationColMajor || kind == spv::DecorationCPacked || kind == spv::DecorationGLSLShared ||
         kind == spv::DecorationGLSLPacked || kind == spv::DecorationArrayStride;
}

template <typename Keep>
std::vector<Decoration> DecorationsOf(const Inst* type, Keep keep) {
  std::vector<Decoration> kept;
  std::ranges::copy_if(type->decorations(), std::back_inserter(kept),
                       [&](const Decoration& each) { return keep(each.kind); });
  return kept;
}

template <typename Map>
Inst* StructLike(Module& module, const Inst* type, const std::vector<Decoration>& decorations, Map map) {
  return WithParts(module, type, module.NewAttributes({type->name(), {}, 0, decorations}), map);
}

}  // namespace

Inst* LayoutVariants::ArrayLike(const Inst* array, Inst* element, uint32_t stride) {
  return module_.ArrayType(element, ArrayLength(array), stride);
}

Inst* LayoutVariants::MakePlain(Inst* type) {
  Inst* variant = type;
  // An array cannot be empty, but a struct can.
  if (IsArray(type))
    variant = PartCount(type) == 0U ? module_.StructType({}) : ArrayLike(type, Plain(ElementType(type)), 0);
  if (IsStruct(type)) {
    const auto keep = [](spv::Decoration kind) {
      return kind == kMemberName || kind == spv::DecorationRelaxedPrecision;
    };
    variant = StructLike(module_, type, DecorationsOf(type, keep), [this](Inst* member) { return Plain(member); });
  }
  plain_[variant] = variant;
  return plain_[type] = variant;
}

Inst* LayoutVariants::PlainConstant(Inst* constant) {
  Inst* type = Plain(constant->type());
  if (type == constant->type()) return constant;
  if (Inst* known = plain_.Get(constant)) return known;
  Inst* variant =
      Remade(module_, constant, type, constant->attributes(), [this](Inst* part) { return PlainConstant(part); });
  return plain_[constant] = variant;
}

Inst* LayoutVariants::Interface(Inst* type, bool keeps_offsets) {
  if (IsArray(type)) return ArrayLike(type, Interface(ElementType(type), keeps_offsets), 0);
  if (!IsStruct(type)) return type;
  // Offsets in an output block belong to transform feedback.
  const bool is_feedback = keeps_offsets || (IsBlock(type) && module_.Declares(spv::CapabilityTransformFeedback));
  const auto keep = [&](spv::Decoration kind) {
    return !IsLayout(kind) || (is_feedback && kind == spv::DecorationOffset);
  };
  return StructLike(module_, type, DecorationsOf(type, keep), [this](Inst* member) { return Plain(member); });
}

Inst* LayoutVariants::LaidOut(const Shape& shape) {
  Inst* type = shape.type;
  if (!IsAggregate(type)) return type;
  // The stride of an array of matrices depends on the member that holds it.
  const bool is_of_type = shape == Shape{type};
  if (Inst* known = is_of_type ? laid_out_.Get(type) : nullptr) return known;
  Inst* variant = IsStruct(type)
                      ? LaidOutStruct(type, false)
                      : ArrayLike(type, LaidOut(Layout::Part(shape, 0)), static_cast<uint32_t>(layout_.Stride(shape)));
  if (is_of_type) laid_out_[type] = variant;
  return variant;
}

Inst* LayoutVariants::LaidOutStruct(Inst* type, bool is_block) {
  std::vector<Decoration> decorations = DecorationsOf(type, [&](spv::Decoration kind) {
    return !IsLayout(kind) && (is_block || (kind != spv::DecorationBlock && kind != spv::DecorationBufferBlock));
  });
  if (is_block && !IsBlock(type)) decorations.push_back(module_.NewDecoration(spv::DecorationBlock));
  for (uint32_t i = 0; i < type->size(); ++i) {
    if (layout_.PartOffset({type}, i) >= UINT32_MAX) {
      throw FatalError(Code::kLimit, "a member of a buffer is past the limit of 4 GiB for an offset");
    }
    decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(layout_.PartOffset({type}, i))}, i));
    Shape member = Layout::Part({type}, i);
    while (IsArray(member.type)) member = Layout::Part(member, 0);
    if (!IsMatrix(member.type)) continue;
    decorations.push_back(module_.NewDecoration(spv::DecorationMatrixStride, {Lit(layout_.MatrixStride(member))}, i));
    decorations.push_back(
        module_.NewDecoration(member.row_major ? spv::DecorationRowMajor : spv::DecorationColMajor, {}, i));
  }
  uint32_t next = 0;
  return StructLike(module_, type, decorations,
                    [&](Inst* /*member*/) { return LaidOut(Layout::Part({type}, next++)); });
}

Inst* LayoutVariants::AsBlock(Inst* type) {
  return LaidOutStruct(IsStruct(type) ? type : module_.StructType({type}), true);
}

}  // namespace spvlegal
