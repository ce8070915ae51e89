#include "passes/abi/address_width.h"

#include <algorithm>

#include "core/analysis/type_predicate.h"

namespace spvlegal {

bool WidenAddresses(PassContext& context) {
  Module& module = context.module();
  const auto may_be_buffer_array = [](const Inst* variable) {
    const spv::StorageClass storage = StorageOf(variable);
    return (storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform) &&
           IsArray(Pointee(variable->type()));
  };
  if (module.from_kernel || module.pointer_bytes == 8 || std::ranges::none_of(module.variables, may_be_buffer_array) ||
      module.MentionsAny({spv::OpConvertPtrToU, spv::OpConvertUToPtr, spv::OpCopyMemorySized, spv::OpPtrAccessChain,
                          spv::OpInBoundsPtrAccessChain, spv::OpPtrDiff})) {
    return false;
  }
  TypeContains holds_reference(IsReference);
  bool is_observable = std::ranges::any_of(module.interned(), [&](const Inst* type) {
    return IsAggregate(type) && (type->Has(spv::DecorationOffset, 0) || type->Has(spv::DecorationArrayStride)) &&
           holds_reference(type);
  });
  module.ForEachInst([&](const Inst* inst) {
    is_observable |= inst->op() == spv::OpBitcast && (IsPointer(inst->type()) || IsPointer(inst->arg(0)->type()));
  });
  if (!is_observable) module.pointer_bytes = 8;
  return false;
}

}  // namespace spvlegal
