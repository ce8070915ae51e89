#include "passes/math/opencl_values.h"

#include <string>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/views.h"
#include "passes/math/float_modes.h"
#include "passes/math/opencl_table.h"
#include "passes/math/signature.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace math {
namespace {

bool HoldsFloats(const Inst* value, uint32_t width) {
  return value->type() && IsFloat(ScalarOf(value->type())) && BitWidth(value->type()) == width;
}

Val ApplyOnce(const OpenClFunction& function, std::vector<Val> arguments) {
  const bool widens = (function.form & kNoHalves) != 0 && HoldsFloats(arguments[0].inst(), 16);
  for (Val& argument : arguments) {
    if (widens && HoldsFloats(argument.inst(), 16)) argument = ResizeFloat(argument, 32);
  }
  const Val result = (function.form & kAsHelper) != 0
                         ? CallHelper(grammar::OpenClInstructionName(function.number), function.routine, arguments)
                         : function.routine(arguments);
  return widens && HoldsFloats(result.inst(), 32) ? ResizeFloat(result, 16) : result;
}

Val Apply(const OpenClFunction& function, const std::vector<Val>& arguments) {
  const uint32_t lanes = arguments[0].lanes();
  if ((function.form & kWhole) != 0 || ((function.form & kPerLane) == 0 && lanes <= 4)) {
    return ApplyOnce(function, arguments);
  }
  return FromLanes(lanes, [&](uint32_t lane) {
    std::vector<Val> scalars;
    scalars.reserve(arguments.size());
    for (const Val& argument : arguments) scalars.push_back(argument[lane]);
    return ApplyOnce(function, scalars);
  });
}

void Lower(PassContext& context, const FloatModes& modes, Emitter& emitter, Inst* inst) {
  const uint32_t number = ExtInstOp(inst).number();
  const std::span<Operand> given = ExtInstOp(inst).arguments();
  const bool on_doubles = !given.empty() && given.front().is_id() && HoldsFloats(given.front().id(), 64);
  const OpenClFunction* function = FindOpenClFunction(number, on_doubles, modes.MayApproximate(inst));
  if (!function) {
    return context.Error(Code::kUnsupported, inst,
                         "OpenCL.std instruction " + std::to_string(number) + " (`" +
                             std::string(grammar::OpenClInstructionName(number)) + "`) has no Vulkan form");
  }
  emitter.Before(inst);
  const std::optional<std::vector<Val>> arguments = ReadArguments(context, emitter, inst, function->signature);
  if (!arguments) return;
  const uint32_t lanes = Lanes(inst->type());
  if (number == OpenCLLIB::Cross && lanes != 3 && lanes != 4) return ReportIllTyped(context, inst);
  Val result = Apply(*function, *arguments);
  if (IsInt(ScalarOf(inst->type()))) result = result.With(emitter.ResizeInt(inst->type(), result.inst(), true));
  // A single instruction that takes the place of this one has its flags.
  if (const Decoration* flags = inst->FindDecoration(spv::DecorationFPFastMathMode);
      flags && Is(result.inst(), spv::OpExtInst) && result.inst()->index() > inst->index()) {
    context.module().Decorate(result.inst(), flags->kind, flags->operands);
  }
  emitter.Replace(inst, result.inst());
}

}  // namespace
}  // namespace math

bool LowerOpenClValues(PassContext& context) {
  math::Helpers helpers;
  math::Emitter emitter(context.module(), helpers);
  const std::vector<Inst*> instructions = math::OpenClInstructions(context.module());
  const FloatModes modes(context);
  for (Inst* inst : instructions) math::Lower(context, modes, emitter, inst);
  return !instructions.empty();
}

}  // namespace spvlegal
