#include "passes/kernel/abi/clspv_reflection.h"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/clspv_host.h"
#include "core/ir/query.h"
#include "core/ir/workgroup_size.h"
#include "passes/kernel/abi.h"
#include "passes/kernel/abi/value_blocks.h"
#include "passes/kernel/clspv/descriptor_sets.h"
#include "passes/kernel/clspv/range.h"
#include "spirv/unified1/NonSemanticClspvReflection.h"

namespace spvlegal {
namespace {

using Kind = KernelArgument::Kind;

// As OpenCL C writes them. The reflection has no other place for a sub-group size.
std::string AttributesOf(const EntryPoint& entry) {
  std::string text;
  const auto add = [&](const std::string& attribute) {
    text += (text.empty() ? "__attribute__((" : " __attribute__((") + attribute + "))";
  };
  if (const ExecutionMode* size = entry.FindMode(spv::ExecutionModeLocalSize)) {
    const auto axis = [&](size_t i) { return std::to_string(size->operands[i].literal()); };
    add("reqd_work_group_size(" + axis(0) + "," + axis(1) + "," + axis(2) + ")");
  }
  if (entry.required_subgroup_size != 0)
    add("intel_reqd_sub_group_size(" + std::to_string(entry.required_subgroup_size) + ")");
  return text;
}

std::string InHexadecimal(const std::vector<uint8_t>& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : bytes) text.append({kDigits[byte / 16], kDigits[byte % 16]});
  return text;
}

class Reflection {
 public:
  explicit Reflection(PassContext& context)
      : context_(context), module_(context.module()), set_(module_.InstructionSet(kClspvReflectionSet)) {}

  void Describe(const EntryPoint& entry) {
    const auto count = std::ranges::count_if(
        entry.kernel_arguments, [](const KernelArgument& argument) { return argument.kind != Kind::kLiteralSampler; });
    // clvk binds printf's buffer to every kernel of a module that prints, but makes room only where this flag is.
    const uint32_t flags =
        module_.clspv.printf_ids.empty() ? NonSemanticClspvReflectionNone : NonSemanticClspvReflectionMayUsePrintf;
    Inst* kernel = Note(NonSemanticClspvReflectionKernel, {entry.function, module_.String(entry.name), Lit(count),
                                                           Lit(flags), module_.String(AttributesOf(entry))});
    for (const KernelArgument& argument : entry.kernel_arguments) {
      Describe(kernel, argument, HasAddressInBuffer(entry));
      for (const uint32_t fact : argument.clspv.facts_read) {
        Note(fact, {kernel, Lit(argument.ordinal), Lit(argument.clspv.fact_offsets.at(fact)), Lit(4)});
      }
    }
    if (const ExecutionMode* size = entry.FindMode(spv::ExecutionModeLocalSize)) {
      Note(NonSemanticClspvReflectionPropertyRequiredWorkgroupSize,
           {kernel, size->operands[0], size->operands[1], size->operands[2]});
    }
  }

  void DescribeConstants() {
    const auto id = [&](uint32_t usual_id) { return kernel_abi::SpecIdFor(module_, usual_id); };
    Note(NonSemanticClspvReflectionSpecConstantWorkgroupSize, {Lit(id(0)), Lit(id(1)), Lit(id(2))});
    if (FindSpecConstant(module_, id(kernel_abi::kWorkDimId)))
      Note(NonSemanticClspvReflectionSpecConstantWorkDim, {Lit(id(kernel_abi::kWorkDimId))});
    for (const auto& [built_in, offset] : module_.clspv.range_offsets) {
      Note(RangeConstantInstruction(built_in), {Lit(offset), Lit(kRangeConstantBytes)});
    }
  }

  void DescribeBuffers() {
    if (const GlobalsBuffer& tables = module_.globals; !tables.data.empty()) {
      Note(NonSemanticClspvReflectionConstantDataStorageBuffer,
           {Lit(tables.set), Lit(tables.binding), module_.String(InHexadecimal(tables.data))});
    }
    if (module_.clspv.printf_ids.empty()) return;
    Note(NonSemanticClspvReflectionPrintfBufferStorageBuffer,
         {Lit(module_.clspv.printf_set), Lit(0), Lit(context_.options().printf_buffer_bytes)});
    for (const auto& [format, id] : module_.clspv.printf_ids) {
      std::vector<Operand> operands = {Lit(id), module_.String(format.text)};
      for (const uint32_t bytes : format.argument_bytes) operands.emplace_back(Lit(bytes));
      Note(NonSemanticClspvReflectionPrintfInfo, operands);
    }
  }

  // clvk reports the sum of these for every kernel, so they are those of the kernel that needs the most.
  void DescribeLocalMemory() {
    std::vector<std::pair<Inst*, uint64_t>> largest;
    uint64_t most = 0;
    for (const EntryPoint& entry : module_.entry_points) {
      std::vector<std::pair<Inst*, uint64_t>> sizes;
      uint64_t sum = 0;
      for (Inst* variable : entry.interface) {
        Inst* type = Pointee(variable->type());
        if (StorageOf(variable) != spv::StorageClassWorkgroup || IsSpecializableArray(type)) continue;
        sum += sizes.emplace_back(variable, context_.layout().Size(type)).second;
      }
      if (sum <= most) continue;
      most = sum;
      largest = std::move(sizes);
    }
    for (const auto& [variable, size] : largest)
      Note(NonSemanticClspvReflectionWorkgroupVariableSize, {variable, Lit(size)});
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

  void Describe(Inst* kernel, const KernelArgument& argument, bool values_are_uniform) {
    const Lit set(argument.set);
    const Lit binding(argument.binding);
    const auto note = [&](uint32_t instruction, Operands place) {
      const ClspvArgumentNotes& info = argument.clspv;
      std::vector<Operand> operands = {kernel, Lit(argument.ordinal)};
      operands.insert(operands.end(), place.begin(), place.end());
      operands.emplace_back(Note(NonSemanticClspvReflectionArgumentInfo,
                                 {module_.String(argument.name), module_.String(info.type_name),
                                  Lit(info.address_qualifier), Lit(info.access_qualifier), Lit(info.type_qualifiers)}));
      Note(instruction, operands);
    };
    if (argument.is_texel_buffer) {
      return note(argument.kind == Kind::kSampledImage ? NonSemanticClspvReflectionArgumentUniformTexelBuffer
                                                       : NonSemanticClspvReflectionArgumentStorageTexelBuffer,
                  {set, binding});
    }
    const uint32_t in_buffer = values_are_uniform ? NonSemanticClspvReflectionArgumentPodUniform
                                                  : NonSemanticClspvReflectionArgumentPodStorageBuffer;
    switch (argument.kind) {
      case Kind::kBuffer: return note(NonSemanticClspvReflectionArgumentStorageBuffer, {set, binding});
      case Kind::kLocal: return note(NonSemanticClspvReflectionArgumentWorkgroup, {Lit(argument.spec_id), Lit(1)});
      case Kind::kPushConstant:
        return note(argument.is_address ? NonSemanticClspvReflectionArgumentPointerPushConstant
                                        : NonSemanticClspvReflectionArgumentPodPushConstant,
                    {Lit(argument.offset), Lit(argument.size)});
      case Kind::kValueInBuffer:
        return note(argument.is_address ? uint32_t{NonSemanticClspvReflectionArgumentPointerUniform} : in_buffer,
                    {set, binding, Lit(argument.offset), Lit(argument.size)});
      case Kind::kSampledImage: return note(NonSemanticClspvReflectionArgumentSampledImage, {set, binding});
      case Kind::kStorageImage: return note(NonSemanticClspvReflectionArgumentStorageImage, {set, binding});
      case Kind::kSampler: return note(NonSemanticClspvReflectionArgumentSampler, {set, binding});
      case Kind::kLiteralSampler:
        if (!literal_samplers_.insert(argument.binding).second) return;
        Note(NonSemanticClspvReflectionLiteralSampler, {set, binding, Lit(argument.sampler_flags)});
    }
  }

  PassContext& context_;
  Module& module_;
  Inst* set_;
  std::set<uint32_t> literal_samplers_;
};

}  // namespace

bool AddClspvReflection(PassContext& context) {
  Module& module = context.module();
  if (!context.options().clspv_reflection) return false;
  PackDescriptorSets(module);
  Reflection reflection(context);
  InstMap<bool> is_shader;
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModelGLCompute || module.clspv.has_no_kernel) is_shader[entry.function] = true;
  }
  for (const EntryPoint& entry : module.entry_points) {
    if (!is_shader.Get(entry.function)) reflection.Describe(entry);
  }
  reflection.DescribeConstants();
  reflection.DescribeBuffers();
  reflection.DescribeLocalMemory();
  return true;
}

}  // namespace spvlegal
