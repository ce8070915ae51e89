#ifndef SPVLEGAL_PASSES_SIMPLIFY_FLOW_BLOCKS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FLOW_BLOCKS_H_

#include <cstdint>
#include <vector>

#include "core/analysis/constructs.h"
#include "core/ir/builder.h"
#include "core/transform/constant_folder.h"

namespace spvlegal {

// Leaves a structured function fewer blocks. Small selections become selects, a switch without cases and a loop that
// cannot repeat go where nothing breaks out of them, and a block joins its only predecessor.
class BlockMerger {
 public:
  BlockMerger(Module& module, ConstantFolder& folder) : module_(module), folder_(folder), b_(module) {}

  // Needs: no dead code. Returns whether simplifying the function again may find more.
  bool Run(Function& function);

 private:
  struct Entries {
    uint32_t count = 0;          // Of edges.
    bool is_named = false;       // By a merge instruction.
    bool has_far_entry = false;  // From a block that is not directly in the construct that names it.
    bool has_far_break = false;  // From a loop or a switch within that construct.
  };

  void Survey(const Function& function);
  void OpenLoop(Block* header);
  void OpenSwitch(Block* header);
  void ConvertToSelects(Block* header);
  bool CanSpeculate(const Block* arm, const Block* merge, uint32_t budget) const;
  bool CanSelect(const Inst* type);
  void SkipEmptyArm(Block* header);
  void JoinSuccessor(Block* block);

  Module& module_;
  ConstantFolder& folder_;
  Builder b_;
  Constructs constructs_;
  InstMap<Entries> entries_;
  InstMap<const Block*> namers_;
  std::vector<Block*> blocks_;
  bool may_find_more_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FLOW_BLOCKS_H_
