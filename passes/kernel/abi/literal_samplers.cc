#include "passes/kernel/abi/literal_samplers.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/abi.h"

namespace spvlegal {

LiteralSamplers::LiteralSamplers(PassContext& context, uint32_t set)
    : context_(context), module_(context.module()), set_(set) {
  if (!module_.Mentions(spv::OpConstantSampler)) return;
  module_.ForEachInst([&](Inst* inst) {
    for (uint32_t i = 0; i < inst->size(); ++i) {
      if (inst->operands()[i].is_id()) ReplaceOperand(inst, i);
    }
  });
}

std::vector<KernelArgument> LiteralSamplers::UsedBy(Function* kernel) const {
  std::vector<KernelArgument> used;
  if (empty()) return used;
  InstMap<bool> is_reached;
  for (const Function* function : context_.call_graph().CallTree(kernel)) is_reached[function] = true;
  for (const Sampler& sampler : samplers_) {
    if (std::ranges::any_of(sampler.users, [&](const Function* user) { return is_reached.Get(user); })) {
      used.push_back(sampler.description);
    }
  }
  return used;
}

LiteralSamplers::Sampler& LiteralSamplers::SamplerOf(const Inst* literal) {
  enum : uint8_t { kAddressing, kNormalized, kFilter };
  const uint32_t flags = (literal->literal(kAddressing) << 1) |
                         (literal->literal(kNormalized) != 0 ? kernel_abi::kSamplerNormalized : 0) |
                         (literal->literal(kFilter) != 0 ? kernel_abi::kSamplerLinear : kernel_abi::kSamplerNearest);
  for (Sampler& sampler : samplers_) {
    if (sampler.description.sampler_flags == flags) return sampler;
  }
  const KernelArgument description = {.kind = KernelArgument::Kind::kLiteralSampler,
                                      .set = set_,
                                      .binding = static_cast<uint32_t>(samplers_.size()),
                                      .sampler_flags = flags};
  Inst* variable = module_.NewVariable(spv::StorageClassUniformConstant, literal->type());
  kernel_abi::Bind(module_, variable, description);
  return samplers_.emplace_back(description, variable);
}

// The operand may also be a program-scope variable that holds a literal sampler.
void LiteralSamplers::ReplaceOperand(Inst* inst, uint32_t position) {
  const Inst* operand = inst->arg(position);
  const bool is_holder = operand->op() == spv::OpVariable && !operand->parent() && VariableOp(operand).initializer();
  const Inst* literal = is_holder ? VariableOp(operand).initializer() : operand;
  if (literal->op() != spv::OpConstantSampler) return;
  Sampler& sampler = SamplerOf(literal);
  sampler.users.push_back(inst->function());
  Builder builder(module_);
  builder.AtStart(inst->function()->entry());
  Inst* value = is_holder ? sampler.variable : builder.Load(sampler.variable);
  if (inst->op() == spv::OpVariable) {
    builder.Store(inst, value);
    inst->Truncate(1);
  } else {
    inst->set_operand(position, value);
  }
}

}  // namespace spvlegal
