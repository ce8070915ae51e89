// Image reads, writes and queries.
#include <string_view>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/image_shape.h"
#include "passes/kernel/library/library_call.h"

namespace spvlegal {
namespace {

// The arguments of the image functions. A read may have a sampler before its coordinate.
enum : uint8_t { kImage, kCoordinate, kTexel, kSample = kTexel, kSampler = 1, kSampledCoordinate };

// The suffix is all that tells a signed texel from an unsigned one.
uint32_t ExtensionMask(std::string_view suffix) {
  if (suffix == "i") return spv::ImageOperandsSignExtendMask;
  return suffix == "ui" ? spv::ImageOperandsZeroExtendMask : spv::ImageOperandsMaskNone;
}

Inst* TranslateRead(const LibraryCall& call, uint32_t extension) {
  Builder& builder = call.builder;
  if (call.Fits("nmn"))
    return builder.Emit(spv::OpImageRead, call.type(), {call.arg(kImage), call.arg(kCoordinate), Lit(extension)});
  if (call.Fits("nmni")) {
    return builder.Emit(
        spv::OpImageRead, call.type(),
        {call.arg(kImage), call.arg(kCoordinate), Lit(extension | spv::ImageOperandsSampleMask), call.arg(kSample)});
  }
  if (!call.Fits("nmsn|nn")) return nullptr;
  Inst* type = call.module.Intern(spv::OpTypeSampledImage, nullptr, {call.arg(kImage)->type()});
  Inst* sampled = builder.Emit(spv::OpSampledImage, type, {call.arg(kImage), call.arg(kSampler)});
  const uint32_t level = call.count() == 5 ? spv::ImageOperandsGradMask : spv::ImageOperandsLodMask;
  std::vector<Operand> operands = {sampled, call.arg(kSampledCoordinate), Lit(extension | level)};
  for (uint32_t i = 3; i < call.count(); ++i) operands.emplace_back(call.arg(i));
  if (call.count() == 3) operands.emplace_back(call.module.Null(call.module.FloatType(32)));
  return builder.Emit(spv::OpImageSampleExplicitLod, call.type(), operands);
}

Inst* TranslateQuery(const LibraryCall& call, std::string_view what) {
  Module& module = call.module;
  Builder& builder = call.builder;
  const auto ask = [&](spv::Op op) { return builder.Emit(op, call.type(), {call.arg(kImage)}); };
  if (what == "channel_order" || what == "channel_data_type") {
    Inst* query = ask(what == "channel_order" ? spv::OpImageQueryOrder : spv::OpImageQueryFormat);
    module.Decorate(query, kGivesOpenClValue);
    return query;
  }
  if (what == "num_mip_levels") return ask(spv::OpImageQueryLevels);
  if (what == "num_samples") return ask(spv::OpImageQuerySamples);
  if (what != "width" && what != "height" && what != "depth" && what != "array_size" && what != "dim") return nullptr;

  const ImageShape shape(call.arg(kImage)->type());
  Inst* size =
      builder.Emit(spv::OpImageQuerySize, module.VectorType(module.U32Type(), shape.lanes()), {call.arg(kImage)});
  const auto axis = [&](uint32_t i) {
    if (i >= shape.lanes()) return module.Null(ScalarOf(call.type()));
    return builder.ResizeInt(ScalarOf(call.type()), shape.lanes() == 1 ? size : builder.Extract(size, i));
  };
  if (what == "dim") {
    std::vector<Operand> axes;
    axes.reserve(Lanes(call.type()));
    for (uint32_t i = 0; i < Lanes(call.type()); ++i) axes.emplace_back(axis(i));
    return builder.Construct(call.type(), axes);
  }
  if (what == "array_size") return axis(shape.axes);
  if (what == "width") return axis(0);
  return axis(what == "height" ? 1 : 2);
}

}  // namespace

Inst* TranslateImageCall(const LibraryCall& call) {
  std::string_view name = call.name;
  if (TakePrefix(name, "read_image")) return TranslateRead(call, ExtensionMask(name));
  if (TakePrefix(name, "write_image") && call.Fits("vmnn")) {
    return call.builder.Emit(spv::OpImageWrite, nullptr,
                             {call.arg(kImage), call.arg(kCoordinate), call.arg(kTexel), Lit(ExtensionMask(name))});
  }
  const bool is_query = TakePrefix(name, "get_image_") && call.Fits("nm") && IsInt(ScalarOf(call.type()));
  return is_query ? TranslateQuery(call, name) : nullptr;
}

}  // namespace spvlegal
