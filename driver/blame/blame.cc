#include "driver/blame/blame.h"

#include <algorithm>

#include "core/grammar/grammar.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/pass/pass_context.h"
#include "core/verify/verifier.h"
#include "driver/blame/causes.h"
#include "driver/blame/decorations.h"
#include "driver/blame/duties.h"
#include "driver/blame/origins.h"
#include "driver/blame/rejection.h"
#include "driver/blame/stages.h"

namespace spvlegal::blame {
namespace {

bool IsSameMode(const Origins& origins, const ExecutionMode& in, const ExecutionMode& out) {
  if (in.mode == spv::ExecutionModeLocalSizeId && out.mode == spv::ExecutionModeLocalSize) {
    return std::ranges::equal(in.operands, out.operands,
                              [](Operand axis, Operand length) { return ConstantBits(axis.id()) == length.literal(); });
  }
  return in.mode == out.mode && origins.SameOperands(in.operands, out.operands);
}

bool HasMode(const Origins& origins, const EntryPoint& in, const ExecutionMode& out) {
  return std::ranges::any_of(in.modes, [&](const ExecutionMode& each) { return IsSameMode(origins, each, out); });
}

// The function of the input's entry point, if that has the rejected mode too. If the entry point itself is rejected,
// for modes that it lacks or that clash, it must have lost none.
const Inst* FindEntryPoint(const Origins& origins, const Rejection& rejection) {
  const EntryPoint& out = *rejection.entry();
  for (const EntryPoint& in : origins.module().entry_points) {
    const bool was_kernel = in.model == spv::ExecutionModelKernel && out.model == spv::ExecutionModelGLCompute;
    if (in.name != out.name || (in.model != out.model && !was_kernel)) continue;
    if (rejection.mode()) return HasMode(origins, in, *rejection.mode()) ? in.function : nullptr;
    const auto is_kept = [&](const ExecutionMode& mode) {
      return std::ranges::any_of(out.modes, [&](const ExecutionMode& each) { return IsSameMode(origins, mode, each); });
    };
    const bool has_same_signature = origins.SameType(in.function->type(), out.function->type()) &&
                                    in.function->parameters().size() == out.function->parameters().size();
    return !was_kernel && has_same_signature && std::ranges::all_of(in.modes, is_kept) ? in.function : nullptr;
  }
  return nullptr;
}

// Without a scope at the end of its image operands, which the passes fit to the stage.
std::span<const Operand> OwnOperands(const Inst* inst) {
  constexpr uint32_t kHasScope =
      uint32_t{spv::ImageOperandsMakeTexelAvailableMask} | uint32_t{spv::ImageOperandsMakeTexelVisibleMask};
  const std::span<const grammar::OperandSpec> specs = grammar::FindOp(inst->op())->operands();
  const bool has_scope = !specs.empty() && specs.back().kind == grammar::Kind::kImageOperands &&
                         inst->size() > specs.size() && (inst->literal(specs.size() - 1) & kHasScope) != 0;
  return inst->operands().first(inst->size() - (has_scope ? 1 : 0));
}

// A texel offset changes its kind, or joins the coordinate. That mends no other fault of the instruction, and makes
// none.
bool DiffersInOffset(const Origins& origins, const Inst* in, const Inst* out) {
  constexpr uint32_t kOffsets =
      uint32_t{spv::ImageOperandsConstOffsetMask} | spv::ImageOperandsOffsetMask | spv::ImageOperandsConstOffsetsMask;
  const uint32_t position = ImageMaskPosition(in);
  if (position == 0 || (in->literal(position) & kOffsets) == 0 || out->size() < position) return false;
  const uint32_t changed = in->literal(position) ^ (out->size() > position ? out->literal(position) : 0);
  return changed != 0 && (changed & ~kOffsets) == 0 &&
         origins.SameType(ImageOp(in).image()->type(), ImageOp(out).image()->type());
}

const Inst* FindUnchanged(const Origins& origins, const Inst* out) {
  return origins.SourceOf(out, [&](const Inst* in) {
    return origins.SameType(in->type(), out->type()) &&
           (origins.SameOperands(OwnOperands(in), OwnOperands(out)) || DiffersInOffset(origins, in, out));
  });
}

// What the complaint is about, if it came from the input as it is.
Carried FindCarried(const Origins& origins, const Rejection& rejection) {
  const Inst* rejected = rejection.inst();
  if (rejection.entry()) return {rejected, FindEntryPoint(origins, rejection)};
  if (rejection.decoration()) return FindMisdecorated(origins, rejection);
  if (rejected->op() == spv::OpFunction) {
    if (const Inst* out = FindInWrongStage(rejection.module(), rejected)) {
      // For a copy, the input has to have the instruction in a wrong stage itself.
      const Inst* in = origins.OriginOf(out) ? origins.OriginOf(out) : FindInWrongStage(origins.module());
      return {out, Is(in, out->op()) ? in : nullptr};
    }
  }
  if (const Carried target = FindMisdecorated(origins, rejection); target.in) return target;
  return {rejected, IsCarriedAlong(rejected) ? FindUnchanged(origins, rejected) : nullptr};
}

std::optional<Fault> FindFault(const Origins& origins, const Rejection& rejection) {
  if (!rejection.inst()) return std::nullopt;
  if (std::optional<Fault> cause = FindCause(origins, rejection)) return cause;
  const Carried carried = FindCarried(origins, rejection);
  if (!carried.in || IsLeftUndone(rejection, carried.out)) return std::nullopt;
  return Fault{carried.in, rejection.complaint().message};
}

}  // namespace
}  // namespace spvlegal::blame

namespace spvlegal {

std::optional<InputFault> BlameInput(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted,
                                     Module& output, const khronos::Environment& environment) {
  blame::Origins origins(inputs, wanted);
  const std::optional<Fault> fault = blame::FindFault(origins, blame::Rejection(output, environment));
  if (!fault) return std::nullopt;
  const PassOptions options;
  PassContext context(origins.module(), options);
  context.Error(Code::kMalformed, fault->where, "malformed " + DescribePlace(fault->where) + ": " + fault->message);
  return InputFault{origins.InputOf(fault->where), context.TakeDiagnostics().front()};
}

}  // namespace spvlegal
