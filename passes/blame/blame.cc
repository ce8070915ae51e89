#include "passes/blame/blame.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "core/pass_context.h"
#include "core/verify/verifier.h"
#include "passes/blame/causes.h"
#include "passes/blame/evidence.h"
#include "passes/blame/twins.h"

namespace spvlegal {
namespace {

// Words by which spirv-val names what the passes have to supply or remove. That the input has the fault is no excuse.
// clang-format off
constexpr auto kDuties = std::to_array<std::string_view>({
    // Layouts.
    "Block decoration", "with Block", "as Block", "BufferBlock", "layout rules", "xplicit layout", "laid out",
    "Offset decoration", "ArrayStride ", "ArrayStride.", "MatrixStride", "must be at least 1",
    // The interface.
    "Location", "location", "Flat", "Binding", "DescriptorSet", "listed as an interface", "OpEntryPoint interfaces",
    "interface variable", "Origin execution", "OriginUpperLeft", "OriginLowerLeft", "PixelCenterInteger",
    "require that either", "DepthReplacing", "nitializer", "OpTypeBool", "OpEntryPoint contains duplicate",
    // Pointers and handles.
    "Logical addressing", "same block", "dominate",
    // Widths.
    "8- or 16-bit", "8-bit type", "16-bit type",
});
// clang-format on

bool IsDuty(const blame::Rule& rule) {
  // Some rules only hold with a capability, or forbid one.
  const bool lacks_capability =
      rule.Names("apabilit") && !rule.Names("is present") && !rule.Names("must not be enabled");
  return lacks_capability || std::ranges::any_of(kDuties, [&](std::string_view duty) { return rule.Names(duty); });
}

}  // namespace

std::optional<Diagnostic> BlameInput(std::span<const uint32_t> input, std::span<const uint32_t> output,
                                     const khronos::Complaint& complaint) {
  const blame::Rule rule(complaint.rule);
  blame::Shapes shapes(rule);
  blame::Side in(input, shapes);
  const Inst* origin = blame::FindCause(in, rule);
  if (!origin && complaint.instruction != 0 && !complaint.is_about_form && !IsDuty(rule)) {
    origin = blame::FindTwin(in, blame::Side(output, shapes), complaint.instruction, rule);
  }
  if (!origin) return std::nullopt;
  const PassOptions options;
  PassContext context(in.module(), options);
  context.Error(Code::kMalformed, origin, "malformed " + DescribePlace(origin) + ": " + complaint.rule);
  return context.TakeDiagnostics().front();
}

}  // namespace spvlegal
