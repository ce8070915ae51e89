#include "core/transform/constant_folder.h"

#include <algorithm>
#include <array>

#include "core/ir/effects.h"
#include "core/ir/fold.h"
#include "core/ir/fold_math.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/ir/widths.h"

namespace spvlegal {
namespace {

// An insertion makes a new constant of all the parts.
constexpr uint64_t kMostParts = 64;
// The instructions of an expression. This also bounds the recursion.
constexpr uint32_t kMostSteps = 256;

bool IsSpecial(const Module& module, const Inst* type) {
  // No capability is for only storing 64 bits, and an input may not have declared its own yet.
  if (IsInt(type) || IsFloat(type)) return BitWidth(type) != 64 && !DeclaresWidth(module, type);
  return !IsBool(type) && !IsDeviceAddress(type) && (!IsComposite(type) || IsOpenArray(type));
}

std::optional<uint64_t> ScalarBits(const Inst* constant) {
  return constant->op() == spv::OpConstantNull && IsScalar(constant->type()) ? 0 : ConstantBits(constant);
}

}  // namespace

bool IsKnownConstant(const Inst* value) {
  const spv::Op op = value->op();
  const bool is_constant = op == spv::OpConstant || op == spv::OpConstantComposite || op == spv::OpConstantTrue ||
                           op == spv::OpConstantFalse || op == spv::OpConstantNull;
  return is_constant && value->zombie().empty();
}

std::optional<uint64_t> SplatBits(const Inst* value) {
  if (!IsKnownConstant(value) || !IsScalar(ScalarOf(value->type()))) return std::nullopt;
  if (value->op() == spv::OpConstantNull) return 0;
  if (value->op() != spv::OpConstantComposite) return ConstantBits(value);
  const auto is_first = [&](Operand lane) { return lane.id() == ListedPart(value, 0); };
  return std::ranges::all_of(value->operands(), is_first) ? ScalarBits(ListedPart(value, 0)) : std::nullopt;
}

ConstantFolder::ConstantFolder(Module& module)
    : module_(module),
      is_special_([&module](const Inst* type) { return IsSpecial(module, type); }),
      rounds_to_nearest_(!module.Declares(spv::CapabilityRoundingModeRTZ)) {}

Inst* ConstantFolder::Part(const Inst* constant, uint64_t index) {
  if (!IsKnownConstant(constant) || !IsComposite(constant->type()) || index >= PartCount(constant->type()).value_or(0))
    return nullptr;
  if (constant->op() == spv::OpConstantNull) return module_.Null(PartType(constant->type(), index));
  return ListedPart(constant, static_cast<uint32_t>(index));
}

Inst* ConstantFolder::Fold(const Inst* inst, Operands operands) {
  const spv::Op op = inst->op();
  const Operands arguments = op == spv::OpExtInst ? Operands(operands.subspan(ExtInstOp::kFirstArgument)) : operands;
  const auto is_known = [](Operand operand) { return !operand.is_id() || IsKnownConstant(operand.id()); };
  if (arguments.empty() || !arguments[0].is_id() || !std::ranges::all_of(arguments, is_known)) return nullptr;
  Inst* type = inst->type();
  if (!IsPlain(type) || !inst->zombie().empty()) return nullptr;
  Inst* first = arguments[0].id();
  Inst* result = nullptr;
  switch (op) {
    case spv::OpCopyObject: result = first; break;
    case spv::OpCompositeExtract: result = Extract(first, operands.subspan(ExtractOp::kFirstIndex)); break;
    case spv::OpCompositeInsert:
      result = Insert(first, operands[InsertOp::kComposite].id(), operands.subspan(InsertOp::kFirstIndex));
      break;
    case spv::OpCompositeConstruct: result = Construct(type, operands); break;
    case spv::OpVectorShuffle: result = Shuffle(type, operands); break;
    case spv::OpBitcast: result = Bitcast(type, first); break;
    case spv::OpAll:
    case spv::OpAny: result = Reduce(first, op == spv::OpAll); break;
    default: result = ByLanes(inst, arguments);
  }
  return result && result->type() == type ? result : nullptr;
}

Inst* ConstantFolder::FoldExpression(Inst* value, const Given& given) {
  steps_ = 0;
  return FoldOperandsFirst(value, given);
}

Inst* ConstantFolder::FoldOperandsFirst(Inst* value, const Given& given) {
  if (!value->parent()) return IsConstant(value) ? value : nullptr;
  if (++steps_ > kMostSteps || !value->zombie().empty()) return nullptr;
  const spv::Op op = value->op();
  if (op == spv::OpPhi || op == spv::OpFunctionParameter || op == spv::OpFunctionCall) return given(value);
  if (EffectsOf(value).reads) return nullptr;
  std::vector<Operand> operands(value->operands().begin(), value->operands().end());
  for (Operand& operand : operands) {
    if (!operand.is_id() || !operand.id()->parent()) continue;
    const Inst* known = FoldOperandsFirst(operand.id(), given);
    if (!known) return nullptr;
    operand = known;
  }
  return Fold(value, operands);
}

Inst* ConstantFolder::Extract(Inst* composite, Operands indices) {
  for (const Operand& index : indices) composite = composite ? Part(composite, index.literal()) : nullptr;
  return composite;
}

Inst* ConstantFolder::Insert(Inst* part, const Inst* composite, Operands indices) {
  if (indices.empty()) return part;
  const Inst* old = Part(composite, indices[0].literal());
  if (!old || PartCount(composite->type()) > kMostParts) return nullptr;
  Inst* changed = Insert(part, old, indices.subspan(1));
  if (!changed) return nullptr;
  parts_.clear();
  for (uint32_t i = 0; i < PartCount(composite->type()); ++i)
    parts_.emplace_back(i == indices[0].literal() ? changed : Part(composite, i));
  return module_.Composite(composite->type(), parts_);
}

Inst* ConstantFolder::Construct(Inst* type, Operands parts) {
  parts_.clear();
  for (const Operand& part : parts) {
    const uint32_t lanes = IsVector(type) ? Lanes(part.id()->type()) : 1;
    for (uint32_t lane = 0; lane < lanes; ++lane) parts_.emplace_back(IsVector(type) ? Lane(part.id(), lane) : part);
  }
  return PartCount(type) == parts_.size() ? module_.Composite(type, parts_) : nullptr;
}

Inst* ConstantFolder::Shuffle(Inst* type, Operands operands) {
  const Inst* first = operands[ShuffleOp::kFirst].id();
  const uint32_t count = Lanes(first->type());
  parts_.clear();
  for (const Operand& lane : operands.subspan(ShuffleOp::kFirstLane)) {
    Inst* part = lane.literal() < count ? Part(first, lane.literal())
                                        : Part(operands[ShuffleOp::kSecond].id(), lane.literal() - count);
    if (!part) return nullptr;
    parts_.emplace_back(part);
  }
  return module_.Composite(type, parts_);
}

Inst* ConstantFolder::Bitcast(Inst* type, Inst* value) {
  const auto is_number = [](Inst* each) { return IsInt(ScalarOf(each)) || IsFloat(ScalarOf(each)); };
  if (!is_number(type) || !is_number(value->type()) || !IsPlain(value->type())) return nullptr;
  const uint32_t from = BitWidth(value->type());
  const uint32_t to = BitWidth(type);
  if (from * Lanes(value->type()) != to * Lanes(type)) return nullptr;
  parts_.clear();
  for (uint32_t lane = 0; lane < Lanes(type); ++lane) {
    uint64_t bits = 0;
    for (uint32_t done = 0; done < to; done += from) {
      const uint32_t position = lane * to + done;
      const std::optional<uint64_t> piece = ScalarBits(Lane(value, position / from));
      if (!piece) return nullptr;
      bits |= *piece >> position % from << done;
    }
    parts_.emplace_back(module_.Int(ScalarOf(type), bits));
  }
  return IsVector(type) ? module_.Composite(type, parts_) : parts_[0].id();
}

Inst* ConstantFolder::Reduce(const Inst* lanes, bool is_all) {
  for (uint32_t lane = 0; lane < Lanes(lanes->type()); ++lane) {
    const Inst* part = Part(lanes, lane);
    const std::optional<uint64_t> bit = part ? ScalarBits(part) : std::nullopt;
    if (!bit) return nullptr;
    if ((*bit != 0) != is_all) return module_.Bool(!is_all);
  }
  return module_.Bool(is_all);
}

// A scalar stands for each lane.
Inst* ConstantFolder::Lane(Inst* value, uint32_t lane) { return IsVector(value->type()) ? Part(value, lane) : value; }

Inst* ConstantFolder::Scalar(Inst* type, uint64_t bits) {
  return IsBool(type) ? module_.Bool((bits & 1) != 0) : module_.Int(type, bits);
}

Inst* ConstantFolder::ByLanes(const Inst* inst, Operands arguments) {
  Inst* type = ScalarOf(inst->type());
  std::array<uint64_t, 3> bits{};
  const auto fits = [&](Operand argument) {
    Inst* given = argument.is_id() ? argument.id()->type() : nullptr;
    return IsPlain(given) && IsScalar(ScalarOf(given)) && (!IsVector(given) || Lanes(given) == Lanes(inst->type()));
  };
  if (!IsScalar(type) || arguments.size() > bits.size() || !std::ranges::all_of(arguments, fits)) return nullptr;
  const bool is_glsl = inst->op() == spv::OpExtInst;
  if (is_glsl && ExtInstOp(inst).set_name() != "GLSL.std.450") return nullptr;
  if (inst->Has(spv::DecorationFPRoundingMode) || inst->Has(spv::DecorationSaturatedConversion)) return nullptr;
  Inst* from = ScalarOf(arguments[0].id()->type());
  const bool has_floats = IsFloat(from) || IsFloat(type);
  if (has_floats && !rounds_to_nearest_) return nullptr;
  parts_.clear();
  for (uint32_t lane = 0; lane < Lanes(inst->type()); ++lane) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::optional<uint64_t> known = ScalarBits(Lane(arguments[i].id(), lane));
      if (!known) return nullptr;
      bits[i] = *known;
    }
    const std::optional<uint64_t> result =
        inst->op() == spv::OpSelect ? bits[bits[0] != 0 ? 1 : 2]
        : is_glsl                   ? EvaluateGlsl(ExtInstOp(inst).number(), bits, WidthOf(from))
        : has_floats                ? EvaluateFloats(inst->op(), bits[0], bits[1], WidthOf(from), WidthOf(type))
                                    : Evaluate(inst->op(), bits[0], bits[1], WidthOf(from));
    if (!result) return nullptr;
    parts_.emplace_back(Scalar(type, *result));
  }
  return IsVector(inst->type()) ? module_.Composite(inst->type(), parts_) : parts_[0].id();
}

}  // namespace spvlegal
