#include "passes/kernel/abi/execution_modes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/workgroup_size.h"
#include "passes/kernel/abi.h"

namespace spvlegal {
namespace {

using Size = std::array<uint32_t, 3>;

bool IsKept(spv::ExecutionMode mode) {
  switch (mode) {
    case spv::ExecutionModeLocalSize:
    case spv::ExecutionModeLocalSizeId:
    case spv::ExecutionModeContractionOff:
    case spv::ExecutionModeFPFastMathDefault:
    case spv::ExecutionModeDenormPreserve:
    case spv::ExecutionModeDenormFlushToZero:
    case spv::ExecutionModeSignedZeroInfNanPreserve:
    case spv::ExecutionModeRoundingModeRTE:
    case spv::ExecutionModeRoundingModeRTZ:
    case spv::ExecutionModeMaximallyReconvergesKHR: return true;
    default: return false;
  }
}

// The modes that a program can depend on. The rest are hints.
bool IsRequirement(spv::ExecutionMode mode) {
  return mode == spv::ExecutionModeSubgroupsPerWorkgroup || mode == spv::ExecutionModeSubgroupsPerWorkgroupId ||
         mode == spv::ExecutionModeRoundingModeRTPINTEL || mode == spv::ExecutionModeRoundingModeRTNINTEL;
}

// The host asks for it when it makes the pipeline.
void RequireSubgroupSize(PassContext& context, EntryPoint& entry, uint32_t size) {
  constexpr uint32_t kLargest = 128;
  if (!std::has_single_bit(size) || size > kLargest) {
    context.Error(Code::kUnsupported, entry.function,
                  "kernel `" + entry.name + "` requires sub-groups of " + std::to_string(size) +
                      ", but Vulkan's are a power of two up to " + std::to_string(kLargest));
  } else if (entry.required_subgroup_size != 0 && entry.required_subgroup_size != size) {
    context.Error(Code::kMalformed, entry.function, "kernel `" + entry.name + "` requires two sub-group sizes");
  }
  entry.required_subgroup_size = size;
}

void FilterModes(PassContext& context, EntryPoint& entry) {
  for (ExecutionMode& mode : entry.modes) {
    if (mode.mode == spv::ExecutionModeSubgroupSize) RequireSubgroupSize(context, entry, mode.operands[0].literal());
    if (IsRequirement(mode.mode)) {
      context.Error(Code::kUnsupported, entry.function,
                    "kernel `" + entry.name + "` has the execution mode " +
                        std::string(grammar::EnumerantName(grammar::Kind::kExecutionMode, mode.mode)) +
                        ", which a Vulkan module cannot ask for");
    }
    const auto is_fixed = [](Operand axis) { return ConstantBits(axis.id()).has_value(); };
    if (mode.mode == spv::ExecutionModeLocalSizeId && std::ranges::all_of(mode.operands, is_fixed)) {
      mode.mode = spv::ExecutionModeLocalSize;
      for (Operand& axis : mode.operands) axis = Lit(ConstantBits(axis.id()).value_or(1));
    }
  }
  std::erase_if(entry.modes, [](const ExecutionMode& mode) { return !IsKept(mode.mode); });
}

bool HasSize(const EntryPoint& entry) {
  return entry.FindMode(spv::ExecutionModeLocalSize) || entry.FindMode(spv::ExecutionModeLocalSizeId);
}

std::optional<Size> FixedSize(const EntryPoint& entry) {
  const ExecutionMode* mode = entry.FindMode(spv::ExecutionModeLocalSize);
  if (!mode) return std::nullopt;
  return Size{mode->operands[0].literal(), mode->operands[1].literal(), mode->operands[2].literal()};
}

std::vector<Operand> SpecializableAxes(Module& module, const Size& defaults) {
  std::vector<Operand> axes;
  axes.reserve(3);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    axes.emplace_back(kernel_abi::SpecConstant(module, kernel_abi::SpecIdFor(module, axis), defaults[axis]));
  }
  return axes;
}

// Before Vulkan 1.3 the one specializable size overrides that of every kernel. So it defaults to the required one.
void ShareSize(PassContext& context, const EntryPoint& first_with_size) {
  Module& module = context.module();
  const std::optional<Size> size = FixedSize(first_with_size);
  for (const EntryPoint& entry : module.entry_points) {
    const bool is_served = FixedSize(entry) && FixedSize(entry) == size;
    if (!HasSize(entry) || is_served) continue;
    context.Error(Code::kTargetLacks, entry.function,
                  "before Vulkan 1.3, kernel `" + entry.name +
                      "` cannot keep its own workgroup size beside kernels whose size the host chooses; "
                      "use --target-env vulkan1.3, --workgroup-size or --entry");
  }
  if (size) PinWorkgroupSize(module, SpecializableAxes(module, *size));
}

// clvk specializes required sizes too, and makes the last workgroup of an uneven launch smaller.
void LeaveSizeToHost(PassContext& context) {
  Module& module = context.module();
  std::optional<Size> defaults;
  for (const EntryPoint& entry : module.entry_points) {
    if (!defaults) defaults = FixedSize(entry);
    if (!entry.FindMode(spv::ExecutionModeLocalSizeId) && !FindWorkgroupSize(module)) continue;
    return context.Error(Code::kUnsupported, entry.function,
                         "clspv's hosts cannot set the workgroup size of kernel `" + entry.name +
                             "`, which comes from the program's own constants");
  }
  kernel_abi::ReserveSpecIds(context, 0, 3);
  PinWorkgroupSize(module, SpecializableAxes(module, defaults.value_or(Size{1, 1, 1})));
}

}  // namespace

bool LowerKernelModes(PassContext& context) {
  Module& module = context.module();
  for (EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModelGLCompute) continue;
    FilterModes(context, entry);
    if (const std::optional<Size>& size = context.options().workgroup_size; size && !HasSize(entry)) {
      entry.modes.push_back({spv::ExecutionModeLocalSize, {Lit((*size)[0]), Lit((*size)[1]), Lit((*size)[2])}});
    }
  }
  if (context.options().clspv_reflection) {
    LeaveSizeToHost(context);
    return true;
  }
  if (std::ranges::all_of(module.entry_points, HasSize) || FindWorkgroupSize(module)) return true;

  kernel_abi::ReserveSpecIds(context, 0, 3);
  const auto with_size = std::ranges::find_if(module.entry_points, HasSize);
  if (with_size == module.entry_points.end()) {
    PinWorkgroupSize(module, SpecializableAxes(module, {1, 1, 1}));
  } else if (context.options().target.vulkan_minor < 3) {
    ShareSize(context, *with_size);
  } else {
    for (EntryPoint& entry : module.entry_points) {
      if (HasSize(entry) || entry.model != spv::ExecutionModelGLCompute) continue;
      entry.modes.push_back({spv::ExecutionModeLocalSizeId, SpecializableAxes(module, {1, 1, 1})});
    }
  }
  return true;
}

}  // namespace spvlegal
