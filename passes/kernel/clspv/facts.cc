#include "passes/kernel/clspv/facts.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/image_shape.h"
#include "spirv/unified1/NonSemanticClspvReflection.h"

namespace spvlegal {
namespace {

using Kind = KernelArgument::Kind;

const Inst* ImageTypeOf(const Inst* operation) {
  const Inst* type = ImageOp(operation).image()->type();
  return Is(type, spv::OpTypeSampledImage) ? ElementType(type) : type;
}

// Each with the type of image that it is asked of, or null for a sampler.
std::set<std::pair<uint32_t, const Inst*>> FactsAskedIn(PassContext& context, Function* kernel) {
  std::set<std::pair<uint32_t, const Inst*>> asked;
  for (const Function* function : context.call_graph().CallTree(kernel)) {
    function->ForEachInst([&](const Inst* inst) {
      if (inst->op() == spv::OpImageQueryOrder) {
        asked.emplace(NonSemanticClspvReflectionImageArgumentInfoChannelOrderPushConstant, ImageTypeOf(inst));
      } else if (inst->op() == spv::OpImageQueryFormat) {
        asked.emplace(NonSemanticClspvReflectionImageArgumentInfoChannelDataTypePushConstant, ImageTypeOf(inst));
      } else if (inst->op() == spv::OpImageSampleExplicitLod && Is(ImageTypeOf(inst), spv::OpTypeImage) &&
                 ImageShape(ImageTypeOf(inst)).needs_normalized()) {
        asked.emplace(NonSemanticClspvReflectionNormalizedSamplerMaskPushConstant, nullptr);
      }
    });
  }
  return asked;
}

}  // namespace

uint32_t ReserveFacts(PassContext& context, EntryPoint& entry, uint32_t offset) {
  if (!context.options().clspv_reflection || !context.module().Mentions(spv::OpTypeImage)) return offset;
  const auto asked = FactsAskedIn(context, entry.function);
  for (KernelArgument& argument : entry.kernel_arguments) {
    const Inst* parameter = entry.function->parameters()[argument.ordinal];
    if (context.uses()[parameter].empty()) continue;
    for (const auto& [fact, type] : asked) {
      if (type ? type != parameter->type() : argument.kind != Kind::kSampler) continue;
      argument.clspv.fact_offsets[fact] = offset;
      offset += 4;
    }
  }
  return offset;
}

// A function that is given an image has by now a copy for each kernel.
void FactLoader::FindBlocks() {
  blocks_.reserve(module_.entry_points.size());
  for (EntryPoint& entry : module_.entry_points) {
    Block& block = blocks_.emplace_back(&entry);
    for (const Function* function : context_.call_graph().CallTree(entry.function)) {
      block_of_[function] = &block;
      function->ForEachInst([&](const Inst* inst) {
        for (const Operand& operand : inst->operands()) {
          const bool is_variable = operand.is_id() && operand.id()->op() == spv::OpVariable;
          if (is_variable && StorageOf(operand.id()) == spv::StorageClassPushConstant) block.variable = operand.id();
        }
      });
    }
  }
}

// The facts lie past all that the block holds, so its old members stay as they are.
Inst* FactLoader::MemberAt(Block& block, uint32_t offset) {
  std::vector<Operand> members;
  std::vector<Decoration> decorations = {module_.NewDecoration(spv::DecorationBlock)};
  if (block.variable) {
    const Inst* old = Pointee(block.variable->type());
    for (uint32_t i = 0; i < old->size(); ++i) {
      if (old->DecorationValue(spv::DecorationOffset, i) == offset) return module_.U32(i);
    }
    members.assign(old->operands().begin(), old->operands().end());
    decorations.assign(old->decorations().begin(), old->decorations().end());
  }
  const auto index = static_cast<uint32_t>(members.size());
  members.emplace_back(module_.U32Type());
  decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(offset)}, index));
  Inst* type = module_.StructType(members, module_.NewAttributes({.decorations = decorations}));
  if (!block.variable) block.variable = module_.NewVariable(spv::StorageClassPushConstant, type);
  block.variable->set_type(module_.PointerType(spv::StorageClassPushConstant, type));
  return module_.U32(index);
}

Inst* FactLoader::Load(Builder& builder, const Inst* variable, uint32_t fact) {
  if (blocks_.empty()) FindBlocks();
  Block* block = block_of_.Get(builder.block()->function());
  if (!block) return nullptr;
  for (KernelArgument& argument : block->entry->kernel_arguments) {
    const auto place = argument.clspv.fact_offsets.find(fact);
    if (place == argument.clspv.fact_offsets.end() ||
        variable->DecorationValue(spv::DecorationDescriptorSet) != argument.set ||
        variable->DecorationValue(spv::DecorationBinding) != argument.binding) {
      continue;
    }
    if (std::ranges::count(argument.clspv.facts_read, fact) == 0) argument.clspv.facts_read.push_back(fact);
    Inst* member = MemberAt(*block, place->second);
    return builder.Load(builder.AccessChain(block->variable, {member}));
  }
  return nullptr;
}

}  // namespace spvlegal
