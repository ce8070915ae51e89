#include "passes/kernel/samplers.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/ir/query.h"
#include "passes/kernel/abi.h"

namespace spvlegal {

void Samplers::NoteUse(const Inst* user, Inst* sampler, bool reads_floats, bool needs_normalized) {
  Needs& needs = needs_[sampler];
  needs.is_normalized |= needs_normalized;
  (reads_floats ? needs.reads_floats : needs.reads_integers) = true;
  uses_.emplace_back(user->function(), sampler);
}

void Samplers::TellHost() {
  for (const EntryPoint& entry : module_.entry_points) {
    for (const KernelArgument& argument : entry.kernel_arguments) {
      if (argument.kind == KernelArgument::Kind::kLiteralSampler)
        literal_count_ = std::max(literal_count_, argument.binding + 1);
    }
  }
  InstMap<const EntryPoint*> latest_entry;
  for (EntryPoint& entry : module_.entry_points) {
    for (const Function* function : context_.call_graph().CallTree(entry.function)) latest_entry[function] = &entry;
    std::vector<KernelArgument> added;
    for (KernelArgument& argument : entry.kernel_arguments) {
      if (argument.kind != KernelArgument::Kind::kSampler && argument.kind != KernelArgument::Kind::kLiteralSampler)
        continue;
      const auto use = std::ranges::find_if(uses_, [&](const auto& each) {
        return latest_entry.Get(each.first) == &entry &&
               each.second->DecorationValue(spv::DecorationDescriptorSet) == argument.set &&
               each.second->DecorationValue(spv::DecorationBinding) == argument.binding;
      });
      if (use != uses_.end()) Describe(use->second, argument, added);
    }
    entry.kernel_arguments.insert(entry.kernel_arguments.end(), added.begin(), added.end());
  }
}

void Samplers::Describe(Inst* sampler, KernelArgument& argument, std::vector<KernelArgument>& added) {
  Needs& needs = needs_[sampler];
  const bool is_literal = argument.kind == KernelArgument::Kind::kLiteralSampler;
  const bool may_have_border =
      !is_literal || (argument.sampler_flags & kernel_abi::kSamplerAddressing) == kernel_abi::kSamplerClamp;
  argument.is_normalized = needs.is_normalized;
  argument.reads_floats = needs.reads_floats && may_have_border;
  argument.reads_integers = needs.reads_integers && may_have_border;
  if (!is_literal) return;
  needs.takes_texels = (argument.sampler_flags & kernel_abi::kSamplerNormalized) == 0;
  needs.is_nearest = (argument.sampler_flags & kernel_abi::kSamplerNearest) != 0;
  if (needs.is_normalized) argument.sampler_flags |= kernel_abi::kSamplerNormalized;
  if (!argument.reads_floats || !argument.reads_integers) return;

  KernelArgument& second = added.emplace_back(argument);
  argument.reads_integers = second.reads_floats = false;
  Inst*& variable = for_integers_[sampler];
  second.binding = variable ? variable->DecorationValue(spv::DecorationBinding).value_or(0) : literal_count_++;
  if (variable) return;
  variable = module_.NewVariable(spv::StorageClassUniformConstant, Pointee(sampler->type()));
  kernel_abi::Bind(module_, variable, second);
}

}  // namespace spvlegal
