#include "passes/kernel/clspv/descriptor_sets.h"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/kernel/abi/value_blocks.h"

namespace spvlegal {
namespace {

using Kind = KernelArgument::Kind;

constexpr uint32_t kSetCount = 3;  // clvk's limit.

bool IsInArgumentSet(const KernelArgument& argument) {
  return argument.kind != Kind::kLocal && argument.kind != Kind::kPushConstant &&
         argument.kind != Kind::kLiteralSampler;
}

bool HasArgumentSet(const EntryPoint& entry) { return std::ranges::any_of(entry.kernel_arguments, IsInArgumentSet); }

bool StartsWithStorageBuffer(const EntryPoint& entry) {
  return std::ranges::any_of(entry.kernel_arguments, [&](const KernelArgument& argument) {
    return argument.binding == 0 &&
           (argument.kind == Kind::kBuffer || (argument.kind == Kind::kValueInBuffer && !HasAddressInBuffer(entry)));
  });
}

uint32_t ArgumentSet(const Module& module) {
  const auto has_literal_samplers = [](const EntryPoint& entry) {
    return std::ranges::count(entry.kernel_arguments, Kind::kLiteralSampler, &KernelArgument::kind) != 0;
  };
  return std::ranges::any_of(module.entry_points, has_literal_samplers) ? 1 : 0;
}

}  // namespace

uint32_t CountSpareBuffers(const Module& module) {
  const auto count = static_cast<size_t>(std::ranges::count_if(module.entry_points, HasArgumentSet));
  const auto can_trade = static_cast<size_t>(std::ranges::count_if(module.entry_points, StartsWithStorageBuffer));
  if (count != module.entry_points.size() && can_trade != count) return 0;
  return kSetCount - ArgumentSet(module) - (count != 0 ? 1 : 0);
}

// Where only some kernels have a set of arguments, the module's buffers must start at that set. Each set from there on
// has a storage buffer at binding 0, so they move up by one, and the argument that gives way takes the last.
void PackDescriptorSets(Module& module) {
  const bool has_tables = !module.globals.data.empty();
  const bool prints = std::ranges::any_of(module.variables, [](const Inst* variable) {
    return variable->DecorationValue(spv::DecorationDescriptorSet) == ClspvNotes::kPrintfSet;
  });
  if (!has_tables && !prints) {
    module.clspv.printf_ids.clear();
    return;
  }
  const uint32_t argument_set = ArgumentSet(module);
  const bool all_have_arguments = std::ranges::all_of(module.entry_points, HasArgumentSet);
  uint32_t next = argument_set + (all_have_arguments ? 1 : 0);
  std::map<uint32_t, uint32_t> new_sets;  // Of what is at binding 0.
  if (has_tables) new_sets[module.globals.set] = next++;
  if (prints) new_sets[ClspvNotes::kPrintfSet] = next++;
  if (std::ranges::any_of(module.entry_points, HasArgumentSet) && !all_have_arguments) new_sets[argument_set] = next;
  if (!prints) module.clspv.printf_ids.clear();

  const auto move = [&](uint32_t& set, uint32_t binding) {
    if (const auto moved = new_sets.find(set); moved != new_sets.end() && binding == 0) set = moved->second;
  };
  if (has_tables) move(module.globals.set, 0);
  move(module.clspv.printf_set, 0);
  for (EntryPoint& entry : module.entry_points) {
    for (KernelArgument& argument : entry.kernel_arguments) {
      if (IsInArgumentSet(argument)) move(argument.set, argument.binding);
    }
    for (SizeRule& rule : entry.size_rules) move(rule.set, rule.binding);
  }
  for (Inst* variable : module.variables) {
    if (!variable->Has(spv::DecorationDescriptorSet)) continue;
    uint32_t set = variable->DecorationValue(spv::DecorationDescriptorSet).value_or(0);
    move(set, variable->DecorationValue(spv::DecorationBinding).value_or(0));
    module.Decorate(variable, spv::DecorationDescriptorSet, {Lit(set)});
  }
}

}  // namespace spvlegal
