// What a Vulkan shader cannot ask of an image or a sampler, and clspv's hosts push instead: the channel order, the
// channel type and a sampler's flags. A fact is named by its reflection instruction.
#ifndef SPVLEGAL_PASSES_KERNEL_CLSPV_FACTS_H_
#define SPVLEGAL_PASSES_KERNEL_CLSPV_FACTS_H_

#include <cstdint>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Which argument an operation is about is known only when the block of push constants is long laid out. So this makes
// room, from `offset` on, for each fact that the kernel may need. Returns where that room ends.
uint32_t ReserveFacts(PassContext& context, EntryPoint& entry, uint32_t offset);

class FactLoader {
 public:
  explicit FactLoader(PassContext& context) : context_(context), module_(context.module()) {}

  // The fact about the argument that `variable` stands for. Null if that is no argument.
  Inst* Load(Builder& builder, const Inst* variable, uint32_t fact);

 private:
  struct Block {
    EntryPoint* entry = nullptr;
    Inst* variable = nullptr;
  };

  void FindBlocks();
  Inst* MemberAt(Block& block, uint32_t offset);

  PassContext& context_;
  Module& module_;
  std::vector<Block> blocks_;
  InstMap<Block*> block_of_;  // By function.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_CLSPV_FACTS_H_
