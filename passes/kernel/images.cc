#include "passes/kernel/images.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/abi.h"
#include "passes/kernel/clspv/facts.h"
#include "passes/kernel/image_shape.h"
#include "passes/kernel/samplers.h"
#include "spirv/unified1/NonSemanticClspvReflection.h"

namespace spvlegal {
namespace {

constexpr uint32_t kExtensions = uint32_t{spv::ImageOperandsSignExtendMask} | spv::ImageOperandsZeroExtendMask;

// An image operation and the variables that it works on.
struct Access {
  Inst* inst;
  Inst* image;
  Inst* sampler;  // Null unless it samples.

  ImageShape shape() const { return ImageShape(Pointee(image->type())); }
  bool is_query() const { return inst->op() >= spv::OpImageQueryFormat; }
  bool asks_for_channels() const {
    return inst->op() == spv::OpImageQueryFormat || inst->op() == spv::OpImageQueryOrder;
  }
  uint32_t mask_position() const {
    return inst->op() == spv::OpImageWrite ? ImageOp::kTexel + 1 : ImageOp::kCoordinate + 1;
  }
  uint32_t mask() const { return inst->size() > mask_position() ? inst->literal(mask_position()) : 0; }
  bool has_integer_coordinate() const { return IsInt(ScalarOf(ImageOp(inst).coordinate()->type())); }
};

bool IsImageOperation(spv::Op op) {
  return op == spv::OpImageSampleExplicitLod || op == spv::OpImageRead || op == spv::OpImageWrite ||
         (op >= spv::OpImageQueryFormat && op <= spv::OpImageQuerySamples && op != spv::OpImageQueryLod);
}

// Of OpImageQuerySizeLod.
Inst* LevelOf(const Inst* query) { return query->arg(1); }

Inst* Uncopied(Inst* value) {
  while (value->op() == spv::OpCopyObject) value = SourceOf(value);
  return value;
}

Inst* VariableOf(Inst* handle) {
  handle = Uncopied(handle);
  return handle->op() == spv::OpLoad && AccessedPointer(handle)->op() == spv::OpVariable ? AccessedPointer(handle)
                                                                                         : nullptr;
}

bool Is32Bit(const Inst* value, spv::Op scalar) {
  return Is(ScalarOf(value->type()), scalar) && BitWidth(value->type()) == 32;
}

// Of the operands after the mask.
bool OptionalOperandsFit(const Access& access) {
  const ImageShape shape = access.shape();
  const auto fit = [&](spv::Op scalar, uint32_t lanes) {
    return std::ranges::all_of(access.inst->operands().subspan(access.mask_position() + 1), [&](Operand operand) {
      return Is32Bit(operand.id(), scalar) && Lanes(operand.id()->type()) == lanes;
    });
  };
  switch (access.mask() & ~(kExtensions | spv::ImageOperandsNontemporalMask)) {
    case spv::ImageOperandsMaskNone: return !access.sampler && !shape.is_multisampled;
    case spv::ImageOperandsLodMask:
      return shape.has_levels() && fit(access.sampler ? spv::OpTypeFloat : spv::OpTypeInt, 1);
    case spv::ImageOperandsGradMask: return access.sampler && fit(spv::OpTypeFloat, shape.axes);
    case spv::ImageOperandsSampleMask: return shape.is_multisampled && fit(spv::OpTypeInt, 1);
    default: return false;
  }
}

// The verifier does not know what OpenCL allows for each kind of image. Returns null if the access is allowed.
const char* FindMisfit(const Access& access) {
  const ImageShape shape = access.shape();
  const bool is_plain = !shape.is_arrayed && !shape.is_multisampled;
  if (shape.dim != spv::Dim2D && (shape.dim != spv::Dim1D || shape.is_multisampled) &&
      ((shape.dim != spv::Dim3D && shape.dim != spv::DimBuffer) || !is_plain)) {
    return "OpenCL has no image of this kind";
  }
  if (access.is_query()) {
    const spv::Op op = access.inst->op();
    const bool fits = op == spv::OpImageQuerySamples
                          ? shape.is_multisampled
                          : op != spv::OpImageQuerySizeLod || Is32Bit(LevelOf(access.inst), spv::OpTypeInt);
    const bool counts = op == spv::OpImageQuerySamples || op == spv::OpImageQueryLevels || access.asks_for_channels();
    return fits && (!counts || IsInt(access.inst->type())) ? nullptr : "this query does not fit the image";
  }
  if (shape.access ==
      (access.inst->op() == spv::OpImageWrite ? spv::AccessQualifierReadOnly : spv::AccessQualifierWriteOnly)) {
    return "the image's access qualifier forbids this";
  }
  const Inst* coordinate = ImageOp(access.inst).coordinate();
  if (!Is32Bit(coordinate, spv::OpTypeInt) && (!access.sampler || !Is32Bit(coordinate, spv::OpTypeFloat))) {
    return "an image's coordinates are 32-bit integers, or with a sampler floats";
  }
  return OptionalOperandsFit(access) ? nullptr : "these image operands do not fit the image";
}

class Images {
 public:
  explicit Images(PassContext& context) : context_(context), module_(context.module()), builder_(module_) {}

  void Run() {
    module_.ForEachInst([&](Inst* inst) {
      if (IsImageOperation(inst->op())) Collect(inst);
    });
    for (const Access& access : accesses_) {
      if (access.sampler)
        samplers_.NoteUse(access.inst, access.sampler, IsFloat(ComponentType(access)),
                          access.shape().needs_normalized());
    }
    samplers_.TellHost();
    // A query takes a variable that the others have made.
    std::ranges::stable_partition(accesses_, [](const Access& access) { return !access.is_query(); });
    for (const Access& access : accesses_) {
      builder_.Before(access.inst).Replace(access.inst, Lower(access));
    }
  }

 private:
  void Collect(Inst* inst) {
    Inst* handle = Uncopied(ImageOp(inst).image());
    if (handle->op() == spv::OpImage) handle = Uncopied(SourceOf(handle));
    const bool is_pair = handle->op() == spv::OpSampledImage;
    const bool samples = inst->op() == spv::OpImageSampleExplicitLod;
    const Access access = {inst, VariableOf(is_pair ? SampledImageOp(handle).image() : handle),
                           is_pair && samples ? VariableOf(SampledImageOp(handle).sampler()) : nullptr};
    if (!access.image || !Is(Pointee(access.image->type()), spv::OpTypeImage) || (samples && !access.sampler)) {
      context_.Error(Code::kUnsupported, inst, "this image or sampler is not an argument of the kernel");
    } else if (access.asks_for_channels() && !context_.options().clspv_reflection) {
      context_.Error(Code::kUnsupported, inst, "a Vulkan shader cannot ask for an image's channel order or data type");
    } else if (samples && !access.shape().has_levels()) {
      context_.Error(Code::kUnsupported, inst, "Vulkan cannot sample this kind of image");
    } else if (inst->op() == spv::OpImageWrite && (access.mask() & spv::ImageOperandsLodMask) != 0) {
      context_.Error(Code::kUnsupported, inst, "a Vulkan shader cannot choose the mip level that it writes");
    } else if (const char* misfit = FindMisfit(access)) {
      context_.Error(Code::kMalformed, inst, misfit);
    } else {
      accesses_.push_back(access);
    }
  }

  Inst* ComponentType(const Access& access) {
    Inst* texel = access.inst->op() == spv::OpImageWrite ? ImageOp(access.inst).texel()->type() : access.inst->type();
    if (IsFloat(ScalarOf(texel))) return module_.FloatType(32);
    return module_.IntType(32, (access.mask() & spv::ImageOperandsSignExtendMask) != 0);
  }

  // A null component takes any variable there is.
  Inst* LoadImage(const Access& access, Inst* component) {
    if (!component && first_view_.Get(access.image)) return builder_.Load(first_view_.Get(access.image));
    if (!component) component = module_.FloatType(32);
    Inst*& view = views_[{access.image->index(), component->index()}];
    if (!view) {
      const ImageShape shape = access.shape();
      Inst* type = module_.Intern(spv::OpTypeImage, nullptr,
                                  {component, Lit(shape.dim), Lit(0), Lit(shape.is_arrayed), Lit(shape.is_multisampled),
                                   Lit(shape.is_sampled() ? 1 : 2), Lit(spv::ImageFormatUnknown)});
      view = module_.NewVariable(spv::StorageClassUniformConstant, type);
      view->set_attributes(access.image->attributes());
      if (shape.access == spv::AccessQualifierWriteOnly) module_.Decorate(view, spv::DecorationNonReadable);
      if (shape.access == spv::AccessQualifierReadWrite) module_.Decorate(view, spv::DecorationCoherent);
      if (!first_view_.Get(access.image)) first_view_[access.image] = view;
    }
    return builder_.Load(view);
  }

  // The first lanes of `value`, with zeros after its last.
  Inst* WithLanes(Inst* value, uint32_t lanes) {
    if (Lanes(value->type()) == lanes) return value;
    Inst* scalar = ScalarOf(value->type());
    std::vector<Operand> parts(lanes, module_.Null(scalar));
    for (uint32_t i = 0; i < std::min(lanes, Lanes(value->type())); ++i) parts[i] = Lane(value, i);
    return builder_.Construct(module_.VectorType(scalar, lanes), parts);
  }

  Inst* Lane(Inst* value, uint32_t lane) { return IsVector(value->type()) ? builder_.Extract(value, lane) : value; }

  Inst* Converted(Inst* component, Inst* value) {
    Inst* type = module_.VectorType(component, Lanes(value->type()));
    if (IsInt(component)) return builder_.ResizeInt(type, value, IsSigned(component));
    return type == value->type() ? value : builder_.Emit(spv::OpFConvert, type, {value});
  }

  Inst* Size(const ImageShape& shape, Inst* image, Inst* level) {
    Inst* type = module_.VectorType(module_.U32Type(), shape.lanes());
    return shape.has_levels() ? builder_.Emit(spv::OpImageQuerySizeLod, type, {image, level})
                              : builder_.Emit(spv::OpImageQuerySize, type, {image});
  }

  // clspv's hosts bind a normalized twin of the sampler that they were given, and push the flags of that one.
  Inst* SamplingCoordinate(const Access& access, Inst* image) {
    Samplers::Needs needs = samplers_.NeedsOf(access.sampler);
    Inst* flags =
        needs.is_normalized && context_.options().clspv_reflection
            ? facts_.Load(builder_, access.sampler, NonSemanticClspvReflectionNormalizedSamplerMaskPushConstant)
            : nullptr;
    Inst* coordinate = CoordinateFor(access, image, needs);
    if (!flags || access.has_integer_coordinate()) return coordinate;
    for (const uint32_t filter : {kernel_abi::kSamplerNearest, kernel_abi::kSamplerLinear}) {
      needs.takes_texels = true;
      needs.is_nearest = filter == kernel_abi::kSamplerNearest;
      Inst* bits = builder_.Binary(spv::OpBitwiseAnd, flags, filter | kernel_abi::kSamplerNormalized);
      Inst* is_this = builder_.Compare(spv::OpIEqual, bits, module_.U32(filter));
      is_this = builder_.Splat(module_.VectorType(module_.BoolType(), access.shape().lanes()), is_this);
      coordinate = builder_.Select(is_this, CoordinateFor(access, image, needs), coordinate);
    }
    return coordinate;
  }

  Inst* CoordinateFor(const Access& access, Inst* image, const Samplers::Needs& needs) {
    const ImageShape shape = access.shape();
    Inst* single = module_.FloatType(32);
    const bool is_integer = access.has_integer_coordinate();
    const bool scales = needs.is_normalized && (is_integer || needs.takes_texels);
    Inst* given = WithLanes(ImageOp(access.inst).coordinate(), shape.lanes());
    if (!is_integer && !scales) return given;
    Inst* size = scales ? Size(shape, image, module_.U32(0)) : nullptr;
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < shape.lanes(); ++i) {
      Inst* part = is_integer ? builder_.Emit(spv::OpConvertSToF, single, {Lane(given, i)}) : Lane(given, i);
      // The middle of a texel is safe from rounding. A layer is neither moved nor scaled.
      const bool snaps = i < shape.axes && !is_integer && needs.is_nearest;
      if (snaps) part = builder_.Glsl(GLSLstd450Floor, single, {part});
      if (i < shape.axes && (is_integer || snaps))
        part = builder_.Binary(spv::OpFAdd, part, module_.Float(single, 0.5));
      if (i < shape.axes && scales) {
        part = builder_.Binary(spv::OpFDiv, part, builder_.Emit(spv::OpConvertUToF, single, {Lane(size, i)}));
      }
      parts.emplace_back(part);
    }
    return builder_.Construct(module_.VectorType(single, shape.lanes()), parts);
  }

  // The signedness has moved into the image's type.
  static void AppendImageOperands(std::vector<Operand>& operands, const Access& access) {
    const uint32_t mask = access.mask() & ~kExtensions;
    if (mask == 0) return;
    operands.emplace_back(Lit(mask));
    const std::span<const Operand> rest = access.inst->operands().subspan(access.mask_position() + 1);
    operands.insert(operands.end(), rest.begin(), rest.end());
  }

  Inst* LowerChannelQuery(const Access& access) {
    // OpenCL's constants for SPIR-V's enumerants 0.
    constexpr uint32_t kFirstOrder = 0x10B0;
    constexpr uint32_t kFirstDataType = 0x10D0;
    const bool is_order = access.inst->op() == spv::OpImageQueryOrder;
    Inst* value = facts_.Load(builder_, access.image,
                              is_order ? NonSemanticClspvReflectionImageArgumentInfoChannelOrderPushConstant
                                       : NonSemanticClspvReflectionImageArgumentInfoChannelDataTypePushConstant);
    if (!value) {
      context_.Error(Code::kUnsupported, access.inst, "this image is not an argument of the kernel");
      return module_.Undef(access.inst->type());
    }
    if (!access.inst->Has(kGivesOpenClValue))
      value = builder_.Binary(spv::OpISub, value, is_order ? kFirstOrder : kFirstDataType);
    return builder_.ResizeInt(access.inst->type(), value);
  }

  Inst* LowerQuery(const Access& access) {
    if (access.asks_for_channels()) return LowerChannelQuery(access);
    const Inst* query = access.inst;
    Inst* image = LoadImage(access, nullptr);
    if (query->op() == spv::OpImageQueryLevels && !access.shape().has_levels()) return module_.Int(query->type(), 1);
    if (query->op() == spv::OpImageQueryLevels || query->op() == spv::OpImageQuerySamples) {
      return builder_.Emit(query->op(), query->type(), {image});
    }
    Inst* level = query->op() == spv::OpImageQuerySizeLod ? LevelOf(query) : module_.U32(0);
    return Converted(ScalarOf(query->type()), WithLanes(Size(access.shape(), image, level), Lanes(query->type())));
  }

  Inst* Lower(const Access& access) {
    if (access.is_query()) return LowerQuery(access);
    const Inst* inst = access.inst;
    const ImageShape shape = access.shape();
    Inst* component = ComponentType(access);
    Inst* image = LoadImage(access, component);
    std::vector<Operand> operands;
    if (access.sampler) {
      Inst* coordinate = SamplingCoordinate(access, image);
      Inst* pair = module_.Intern(spv::OpTypeSampledImage, nullptr, {image->type()});
      operands = {builder_.Emit(spv::OpSampledImage, pair,
                                {image, builder_.Load(samplers_.VariableFor(access.sampler, IsFloat(component)))}),
                  coordinate};
    } else {
      operands = {image, WithLanes(ImageOp(inst).coordinate(), shape.lanes())};
    }
    if (inst->op() == spv::OpImageWrite)
      operands.emplace_back(WithLanes(Converted(component, ImageOp(inst).texel()), 4));
    AppendImageOperands(operands, access);
    if (inst->op() == spv::OpImageWrite) return builder_.Emit(spv::OpImageWrite, nullptr, operands);

    const bool fetches = inst->op() == spv::OpImageRead && shape.is_sampled();
    if (fetches && shape.has_levels() && operands.size() == 2) {
      operands.insert(operands.end(), {Lit(spv::ImageOperandsLodMask), module_.U32(0)});
    }
    Inst* texel = builder_.Emit(fetches ? spv::OpImageFetch : inst->op(), module_.VectorType(component, 4), operands);
    return Converted(ScalarOf(inst->type()), WithLanes(texel, Lanes(inst->type())));
  }

  PassContext& context_;
  Module& module_;
  Builder builder_;
  std::vector<Access> accesses_;
  Samplers samplers_{context_};
  FactLoader facts_{context_};
  std::map<std::pair<uint32_t, uint32_t>, Inst*> views_;
  InstMap<Inst*> first_view_;
};

bool IsOldImage(const Inst* type) {
  if (Is(type, spv::OpTypeSampledImage)) type = ElementType(type);
  return Is(type, spv::OpTypeImage) && !ImageType(type).has_known_use;
}

// They would clash with their successors, which have their bindings.
void RemoveOldImages(Module& module) {
  module.ForEachInst([&](Inst* inst) {
    const bool is_handle = inst->op() == spv::OpLoad || inst->op() == spv::OpSampledImage ||
                           inst->op() == spv::OpImage || inst->op() == spv::OpCopyObject;
    if (is_handle && IsOldImage(inst->type())) inst->ReplaceWith(module.Undef(inst->type()));
  });
  const auto is_old = [](const Inst* variable) { return IsOldImage(Pointee(variable->type())); };
  std::erase_if(module.variables, is_old);
  for (EntryPoint& entry : module.entry_points) std::erase_if(entry.interface, is_old);
}

}  // namespace

bool LowerKernelImages(PassContext& context) {
  if (!context.module().Mentions(spv::OpTypeImage)) return false;
  Images(context).Run();
  if (!context.failed()) RemoveOldImages(context.module());
  return true;
}

}  // namespace spvlegal
