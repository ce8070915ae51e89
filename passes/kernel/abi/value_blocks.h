#ifndef SPVLEGAL_PASSES_KERNEL_ABI_VALUE_BLOCKS_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_VALUE_BLOCKS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// A kernel cannot be given a private pointer, so one stands for a value even if it is not marked.
bool IsValueBehindPointer(const Inst* parameter);
bool IsValue(const KernelArgument& argument);
// clspv's reflection has addresses only in push constants and in uniform buffers.
bool HasAddressInBuffer(const EntryPoint& entry);

// The push constants of one kernel, and the buffer for by-value arguments that do not fit there.
class ValueBlocks {
 public:
  ValueBlocks(PassContext& context, TypeContains& has_open_length, EntryPoint& entry);

  // Gives each value its offset, and its final kind. False after an error.
  bool Place();
  // Makes the variables, once the bindings are known.
  void Declare();
  // Call it for each value that is used, in order.
  Inst* Receive(Builder& builder, const KernelArgument& argument);

 private:
  struct Member {
    Inst* type;
    uint32_t offset;
    std::string_view name;
  };

  Inst* ValueType(const Inst* parameter) const;
  uint32_t ValueAlignment(const Inst* parameter) const;
  // Returns where they end; nothing after an error.
  std::optional<uint32_t> PlaceFrom(uint64_t start);
  std::nullopt_t Refuse(const KernelArgument& argument, const std::string& reason, const Inst* type);
  Inst* NewBlock(spv::StorageClass storage, const std::vector<Member>& members);

  PassContext& context_;
  Module& module_;
  TypeContains& has_open_length_;
  EntryPoint& entry_;
  std::vector<Inst*> parameters_;
  Inst* values_ = nullptr;
  uint32_t next_member_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_VALUE_BLOCKS_H_
