#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_MERGE_CHECK_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_MERGE_CHECK_H_

#include <cstdint>
#include <vector>

#include "core/ir/inst.h"

namespace spvlegal {

// Decides whether a function's merge instructions obey SPIR-V's rules for structured control flow, in one search
// that reads only the ends of blocks. Dominators are not needed: each block is claimed for one construct when it is
// first named, and every later branch to it has to agree with that claim.
//
// It is stricter than spirv-val where SPV_KHR_maximal_reconvergence is. Paths join only at merge blocks, continue
// targets and cases, since Mesa miscompiles an arm of an `if` that runs into the other. The two targets of a
// conditional branch differ, since a later pass may choose SPIR-V 1.6. A `continue` leaves at most one switch,
// since Mesa can end one that leaves two at the end of the inner.
class MergeChecker {
 public:
  // Overwrites the blocks' numbers. Blocks that neither a branch nor a merge instruction reaches are ignored.
  bool IsStructured(const Function& function);

 private:
  enum class Kind : uint8_t { kFunction, kIf, kSwitch, kCase, kLoop, kContinue };
  enum class Role : uint8_t { kUnclaimed, kPlain, kMerge, kEntry };  // kEntry: of a case or continue construct.
  enum class Progress : uint8_t { kNew, kOpen, kDone };

  struct Construct {
    Kind kind = Kind::kFunction;
    bool in_continue = false;       // In the continue construct of any loop.
    bool in_own_continue = false;   // In that of the innermost loop.
    bool is_entered_again = false;  // A loop has its back edge; another case falls into a case.
    uint32_t depth = 0;
    uint32_t loop = 0;              // The innermost loop, or 0.
    uint32_t breakable = 0;         // The innermost switch or loop, or 0.
    uint32_t switches = 0;          // Those within the innermost loop.
    const Block* header = nullptr;  // Of a loop.
    const Block* falls_into = nullptr;
  };
  struct Claim {
    Role role = Role::kUnclaimed;
    Progress progress = Progress::kNew;
    uint32_t construct = 0;  // The innermost one that holds the block.
    uint32_t merges = 0;     // The construct whose merge block it is.
  };
  struct Step {
    const Block* block;
    bool is_leaving;
  };

  uint32_t Open(Kind kind, uint32_t parent);
  bool Take(const Inst* block, Role role, uint32_t construct, uint32_t merges = 0);
  bool Visit(const Block* block);
  bool VisitLoop(const Block* header, uint32_t loop);
  bool VisitSwitch(const Block* header, uint32_t construct);
  bool CheckBranches(const Block* block, uint32_t construct, bool has_selection_merge);
  bool CheckBackEdge(const Block* block, uint32_t loop);
  bool CheckEdge(const Block* target, uint32_t construct);
  bool CheckCaseOrder(const Block* header) const;

  std::vector<Construct> constructs_;
  std::vector<Claim> claims_;
  std::vector<Step> steps_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_MERGE_CHECK_H_
