#include "passes/target/texel_offsets.h"

#include <bit>
#include <cstdint>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/image_operands.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint32_t kConstOffset = spv::ImageOperandsConstOffsetMask;
constexpr uint32_t kOffset = spv::ImageOperandsOffsetMask;
constexpr uint32_t kConstOffsets = spv::ImageOperandsConstOffsetsMask;
constexpr uint32_t kAnyOffset = kConstOffset | kOffset | kConstOffsets;

bool AddressesTexels(spv::Op op) {
  return op == spv::OpImageFetch || op == spv::OpImageRead || op == spv::OpImageWrite ||
         op == spv::OpImageSparseFetch || op == spv::OpImageSparseRead;
}

// The one offset of an image instruction.
class OffsetOperand {
 public:
  OffsetOperand(Inst* inst, uint32_t mask_position) : inst_(inst), mask_position_(mask_position) {}

  uint32_t kind() const { return mask() & kAnyOffset; }
  uint32_t position() const { return ImageOffsetPosition(inst_, mask_position_); }
  Inst* value() const { return inst_->arg(position()); }

  void Set(uint32_t kind, Inst* value) const {
    inst_->set_operand(mask_position_, Lit((mask() & ~kAnyOffset) | kind));
    inst_->set_operand(position(), value);
  }

  void Remove(Module& module) const {
    std::vector<Operand> operands(inst_->operands().begin(), inst_->operands().end());
    operands[mask_position_] = Lit(mask() & ~kAnyOffset);
    operands.erase(operands.begin() + position());
    if (mask() == kind()) operands.pop_back();
    module.Rewrite(inst_, inst_->op(), operands);
  }

 private:
  uint32_t mask() const { return inst_->literal(mask_position_); }

  Inst* inst_;
  uint32_t mask_position_;
};

class Legalizer {
 public:
  explicit Legalizer(PassContext& context) : context_(context), module_(context.module()), b_(module_) {}

  // What is ill-typed is left for the validator to name.
  bool Visit(Inst* inst) {
    const uint32_t mask_position = ImageMaskPosition(inst);
    if (mask_position == 0) return false;
    const OffsetOperand offset(inst, mask_position);
    if (!std::has_single_bit(offset.kind())) return false;
    Inst* value = offset.value();
    const bool gathers = IsGather(inst->op());
    b_.Before(inst);
    if (IsConstant(value) && value->op() != spv::OpUndef) {
      if (gathers || offset.kind() != kOffset) return false;
      offset.Set(kConstOffset, value);
    } else if (offset.kind() == kConstOffsets) {
      return gathers && GatherEachTexel(inst, mask_position);
    } else if (gathers) {
      if (offset.kind() == kOffset) return false;
      offset.Set(kOffset, value);
    } else if (AddressesTexels(inst->op())) {
      return AddToCoordinate(inst, offset);
    } else {
      // The level, and so the size of a texel, is the sampler's to choose.
      context_.Error(Code::kUnsupported, inst,
                     "the texel offset of a sample is only known at run time, but Vulkan needs a constant");
    }
    return true;
  }

 private:
  bool AddToCoordinate(Inst* inst, const OffsetOperand& offset) {
    Inst* coordinate = ImageOp(inst).coordinate();
    Inst* scalar = ScalarOf(coordinate->type());
    Inst* value = offset.value();
    const uint32_t axes = Lanes(value->type());
    if (!IsInt(scalar) || !IsInt(ScalarOf(value->type())) || axes != AxesOf(ImageOp(inst).image()->type()) ||
        axes > Lanes(coordinate->type())) {
      return false;
    }
    // The layer of an array stays.
    std::vector<Operand> parts = {b_.ResizeInt(module_.VectorType(scalar, axes), value, /*sign_extend=*/true)};
    parts.resize(1 + Lanes(coordinate->type()) - axes, module_.Null(scalar));
    Inst* step = parts.size() == 1 ? parts[0].id() : b_.Emit(spv::OpCompositeConstruct, coordinate->type(), parts);
    inst->set_operand(ImageOp::kCoordinate, b_.Binary(spv::OpIAdd, coordinate, step));
    offset.Remove(module_);
    return true;
  }

  // 0 for a cube, which takes no offset.
  static uint32_t AxesOf(const Inst* image_type) {
    switch (ImageType(image_type).dim) {
      case spv::Dim1D:
      case spv::DimBuffer: return 1;
      case spv::Dim3D: return 3;
      case spv::DimCube: return 0;
      default: return 2;
    }
  }

  // Each offset names the texel i0 j0 of its own footprint, which a gather yields last.
  bool GatherEachTexel(Inst* gather, uint32_t mask_position) {
    constexpr uint32_t kTexels = 4;
    Inst* offsets = OffsetOperand(gather, mask_position).value();
    const bool is_sparse = IsStruct(gather->type());
    if (is_sparse && (gather->type()->size() != 2 || !IsInt(gather->type()->arg(0)))) return false;
    Inst* type = is_sparse ? gather->type()->arg(1) : gather->type();
    if (!IsArray(offsets->type()) || PartCount(offsets->type()) != kTexels || Lanes(type) != kTexels) return false;
    std::vector<Operand> texels;
    Inst* residency = nullptr;
    for (uint32_t i = 0; i < kTexels; ++i) {
      Inst* offset = b_.Extract(offsets, i);
      Inst* one = b_.Emit(gather->op(), gather->type(), gather->operands());
      one->set_attributes(gather->attributes());
      OffsetOperand(one, mask_position).Set(kOffset, offset);
      texels.emplace_back(b_.Extract(is_sparse ? b_.Extract(one, 1) : one, kTexels - 1));
      if (is_sparse) residency = BothResident(residency, b_.Extract(one, 0));
    }
    Inst* result = b_.Construct(type, texels);
    b_.Replace(gather, is_sparse ? b_.Construct(gather->type(), {residency, result}) : result);
    return true;
  }

  // Codes of residency are opaque, so it is one of the two. The first may be null.
  Inst* BothResident(Inst* first, Inst* second) {
    if (!first) return second;
    return b_.Select(b_.Emit(spv::OpImageSparseTexelsResident, module_.BoolType(), {first}), second, first);
  }

  PassContext& context_;
  Module& module_;
  Builder b_;
};

}  // namespace

bool LegalizeTexelOffsets(PassContext& context) {
  if (!context.module().Mentions(spv::OpTypeImage)) return false;
  Legalizer legalizer(context);
  bool changed = false;
  context.module().ForEachInst([&](Inst* inst) { changed |= legalizer.Visit(inst); });
  return changed;
}

}  // namespace spvlegal
