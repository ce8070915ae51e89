#include "passes/interface/check_bindings.h"

#include <map>
#include <string>
#include <utility>

#include "core/ir/descriptor.h"
#include "core/ir/stage.h"
#include "passes/interface/first_use.h"

namespace spvlegal {
namespace {

// A combined image sampler can be read as either half.
bool IsSampling(DescriptorKind kind) {
  return kind == DescriptorKind::kSampler || kind == DescriptorKind::kSampledImage ||
         kind == DescriptorKind::kCombinedImageSampler;
}

std::string Describe(const Inst* variable, DescriptorKind kind) {
  return "the " + std::string(DescriptorKindName(kind)) + " `" + DisplayName(variable) + "`";
}

void MarkAliased(Module& module, Inst* variable) {
  if (!variable->Has(spv::DecorationRestrict)) module.Decorate(variable, spv::DecorationAliased);
}

void CheckPushConstants(PassContext& context, const EntryPoint& entry) {
  const Inst* first = nullptr;
  for (const Inst* variable : entry.interface) {
    if (StorageOf(variable) != spv::StorageClassPushConstant || variable->Has(spv::DecorationBankNV)) continue;
    if (!first) {
      first = variable;
      continue;
    }
    context.Error(Code::kPushConstantClash, FirstUse(context, entry, variable),
                  DescribeEntryPoint(entry) + " uses two push-constant blocks, `" + DisplayName(first) + "` and `" +
                      DisplayName(variable) + "`");
  }
}

void CheckDescriptors(PassContext& context, const EntryPoint& entry) {
  std::map<std::pair<uint32_t, uint32_t>, std::pair<Inst*, DescriptorKind>> firsts;
  for (Inst* variable : entry.interface) {
    const std::optional<DescriptorKind> kind = DescriptorKindOf(variable);
    // A descriptor heap is a built-in, and has no binding.
    if (!kind || variable->Has(spv::DecorationBuiltIn)) continue;
    const std::optional<uint32_t> binding = variable->DecorationValue(spv::DecorationBinding);
    if (!binding) {
      // Plain data outside a buffer needs more than a binding. The last pass says so.
      const Inst* type = InnermostElement(Pointee(variable->type()));
      if (kind == DescriptorKind::kOther && (IsScalar(type) || IsComposite(type))) continue;
      context.Error(Code::kUnboundResource, FirstUse(context, entry, variable),
                    Describe(variable, *kind) + " has no binding; give it one, or pass --auto-bind");
      continue;
    }
    const uint32_t set = variable->DecorationValue(spv::DecorationDescriptorSet).value_or(0);
    const auto [first, first_kind] = firsts.try_emplace({set, *binding}, variable, *kind).first->second;
    if (first == variable || (IsSampling(first_kind) && IsSampling(*kind))) continue;
    if (first_kind != kind) {
      context.Error(Code::kBindingClash, FirstUse(context, entry, variable),
                    Describe(first, first_kind) + " and " + Describe(variable, *kind) + " are both at set " +
                        std::to_string(set) + ", binding " + std::to_string(*binding) + " in " +
                        DescribeEntryPoint(entry));
    } else if (IsWritable(*kind)) {
      MarkAliased(context.module(), first);
      MarkAliased(context.module(), variable);
    }
  }
}

}  // namespace

bool CheckBindings(PassContext& context) {
  for (const EntryPoint& entry : context.module().entry_points) {
    CheckPushConstants(context, entry);
    CheckDescriptors(context, entry);
  }
  return true;
}

}  // namespace spvlegal
