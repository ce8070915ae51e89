#include "passes/kernel/abi/clspv_reflection.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/workgroup_size.h"
#include "passes/kernel/abi.h"
#include "spirv/unified1/NonSemanticClspvReflection.h"

namespace spvlegal {
namespace {

using Kind = KernelArgument::Kind;

// As OpenCL C writes them. The reflection has no other place for a sub-group size.
std::string AttributesOf(const EntryPoint& entry) {
  if (entry.required_subgroup_size == 0) return "";
  return "__attribute__((intel_reqd_sub_group_size(" + std::to_string(entry.required_subgroup_size) + ")))";
}

class Reflection {
 public:
  explicit Reflection(Module& module) : module_(module), set_(module.InstructionSet("NonSemantic.ClspvReflection.5")) {}

  void Describe(const EntryPoint& entry) {
    const auto count = std::ranges::count_if(
        entry.kernel_arguments, [](const KernelArgument& argument) { return argument.kind != Kind::kLiteralSampler; });
    Inst* kernel = Note(NonSemanticClspvReflectionKernel,
                        {entry.function, module_.String(entry.name), Lit(count), Lit(NonSemanticClspvReflectionNone),
                         module_.String(AttributesOf(entry))});
    for (const KernelArgument& argument : entry.kernel_arguments) Describe(kernel, argument);
    if (const ExecutionMode* size = entry.FindMode(spv::ExecutionModeLocalSize)) {
      Note(NonSemanticClspvReflectionPropertyRequiredWorkgroupSize,
           {kernel, size->operands[0], size->operands[1], size->operands[2]});
    }
  }

  void DescribeSpecConstants() {
    const auto id = [&](uint32_t usual_id) { return Lit(kernel_abi::SpecIdFor(module_, usual_id)); };
    const auto has = [&](uint32_t usual_id) {
      return FindSpecConstant(module_, kernel_abi::SpecIdFor(module_, usual_id));
    };
    // Where all sizes are fixed, constant 0 is the program's own.
    const auto is_open = [](const EntryPoint& entry) {
      return entry.FindMode(spv::ExecutionModeLocalSizeId) != nullptr;
    };
    if (has(0) && (FindWorkgroupSize(module_) || std::ranges::any_of(module_.entry_points, is_open))) {
      Note(NonSemanticClspvReflectionSpecConstantWorkgroupSize, {id(0), id(1), id(2)});
    }
    if (constexpr uint32_t kFirst = kernel_abi::kFirstGlobalOffsetId; has(kFirst)) {
      Note(NonSemanticClspvReflectionSpecConstantGlobalOffset, {id(kFirst), id(kFirst + 1), id(kFirst + 2)});
    }
    if (has(kernel_abi::kWorkDimId)) Note(NonSemanticClspvReflectionSpecConstantWorkDim, {id(kernel_abi::kWorkDimId)});
  }

 private:
  // Each literal becomes a constant.
  Inst* Note(uint32_t instruction, Operands arguments) {
    std::vector<Operand> operands = {set_, Lit(instruction)};
    for (const Operand& argument : arguments) {
      operands.emplace_back(argument.is_id() ? argument.id() : module_.U32(argument.literal()));
    }
    return module_.pinned.emplace_back(module_.NewInst(spv::OpExtInst, module_.VoidType(), operands));
  }

  void Describe(Inst* kernel, const KernelArgument& argument) {
    const Lit set(argument.set);
    const Lit binding(argument.binding);
    const auto note = [&](uint32_t instruction, Operands place) {
      std::vector<Operand> operands = {kernel, Lit(argument.ordinal)};
      operands.insert(operands.end(), place.begin(), place.end());
      if (!argument.name.empty()) {
        operands.emplace_back(Note(NonSemanticClspvReflectionArgumentInfo, {module_.String(argument.name)}));
      }
      Note(instruction, operands);
    };
    if (argument.is_texel_buffer) {
      return note(argument.kind == Kind::kSampledImage ? NonSemanticClspvReflectionArgumentUniformTexelBuffer
                                                       : NonSemanticClspvReflectionArgumentStorageTexelBuffer,
                  {set, binding});
    }
    switch (argument.kind) {
      case Kind::kBuffer: return note(NonSemanticClspvReflectionArgumentStorageBuffer, {set, binding});
      case Kind::kLocal: return note(NonSemanticClspvReflectionArgumentWorkgroup, {Lit(argument.spec_id), Lit(1)});
      case Kind::kPushConstant:
        return note(NonSemanticClspvReflectionArgumentPodPushConstant, {Lit(argument.offset), Lit(argument.size)});
      case Kind::kValueInBuffer:
        return note(NonSemanticClspvReflectionArgumentPodStorageBuffer,
                    {set, binding, Lit(argument.offset), Lit(argument.size)});
      case Kind::kSampledImage: return note(NonSemanticClspvReflectionArgumentSampledImage, {set, binding});
      case Kind::kStorageImage: return note(NonSemanticClspvReflectionArgumentStorageImage, {set, binding});
      case Kind::kSampler: return note(NonSemanticClspvReflectionArgumentSampler, {set, binding});
      case Kind::kLiteralSampler:
        if (!literal_samplers_.insert(argument.binding).second) return;
        Note(NonSemanticClspvReflectionLiteralSampler, {set, binding, Lit(argument.sampler_flags)});
    }
  }

  Module& module_;
  Inst* set_;
  std::set<uint32_t> literal_samplers_;
};

}  // namespace

bool AddClspvReflection(PassContext& context) {
  Module& module = context.module();
  if (!context.options().clspv_reflection) return false;
  Reflection reflection(module);
  InstMap<bool> is_shader;
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModelGLCompute) is_shader[entry.function] = true;
  }
  for (const EntryPoint& entry : module.entry_points) {
    if (!is_shader.Get(entry.function)) reflection.Describe(entry);
  }
  reflection.DescribeSpecConstants();
  return true;
}

}  // namespace spvlegal
