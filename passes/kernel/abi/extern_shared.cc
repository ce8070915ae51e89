#include "passes/kernel/abi/extern_shared.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"
#include "passes/kernel/abi.h"

namespace spvlegal {

std::vector<Inst*> FindExternSharedArrays(const Module& module) {
  std::vector<Inst*> arrays;
  std::ranges::copy_if(module.variables, std::back_inserter(arrays), [](const Inst* variable) {
    if (StorageOf(variable) != spv::StorageClassWorkgroup) return false;
    const std::optional<Linkage> linkage = LinkageOf(variable);
    const Inst* type = VariableOp(variable).pointee();
    // SPIR-V has no empty array, so compilers write one element.
    const bool has_no_length = IsRuntimeArray(type) || (IsArray(type) && PartCount(type).value_or(UINT64_MAX) <= 1);
    return linkage && linkage->type == spv::LinkageTypeImport && has_no_length;
  });
  return arrays;
}

void SizeExternSharedArrays(PassContext& context, std::span<Inst* const> arrays, uint32_t spec_id) {
  Module& module = context.module();
  if (context.options().clspv_reflection) {
    return context.Error(Code::kUnsupported, arrays.front(),
                         "clspv's hosts cannot give `" + DisplayName(arrays.front()) + "` a size");
  }
  Inst* type = module.ArrayType(module.IntType(8), kernel_abi::SpecConstant(module, spec_id, 1));
  Inst* shared = module.NewVariable(spv::StorageClassWorkgroup, type);
  const std::string name = DisplayName(arrays.front());
  module.SetName(shared, name);

  std::vector<Replacement> replacements;
  for (Inst* array : arrays) {
    replacements.push_back({array, module.Intern(spv::OpSpecConstantOp, array->type(), {Lit(spv::OpBitcast), shared})});
  }
  const auto is_replaced = [&](Inst* variable) { return std::ranges::count(arrays, variable->Current()) != 0; };
  std::erase_if(module.variables, is_replaced);
  ReplaceGlobals(context, replacements);
  for (EntryPoint& entry : module.entry_points) {
    std::erase_if(entry.interface, is_replaced);
    entry.kernel_arguments.push_back(
        {.name = name, .kind = KernelArgument::Kind::kLocal, .spec_id = spec_id, .is_extern = true});
  }
}

}  // namespace spvlegal
