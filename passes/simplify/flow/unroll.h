#ifndef SPVLEGAL_PASSES_SIMPLIFY_FLOW_UNROLL_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FLOW_UNROLL_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/constructs.h"
#include "core/analysis/control_flow.h"
#include "core/ir/builder.h"
#include "core/transform/constant_folder.h"

namespace spvlegal {

// Unrolls the loops that ask for it and have a constant number of rounds, outermost first. One unroller serves a whole
// pass, and has one budget.
class Unroller {
 public:
  Unroller(Module& module, ConstantFolder& folder);

  // Needs: counters are phis. Returns whether it unrolled a loop; the function then wants simplifying.
  bool Run(Function& function);

 private:
  struct Loop {
    Block* header;
    Block* merge;
    Block* latch;
    Block* test = nullptr;  // Its branch ends the last round.
    uint32_t rounds = 0;    // The times that the header runs.
    std::vector<Block*> blocks;
    std::vector<Inst*> results;  // The values that code after the loop can use.
    bool tests_last = false;
    bool has_breaks = false;
    bool has_continues = false;
    LocationId before = 0;  // Of the way in, for DebugInfo.
  };

  std::optional<Loop> Plan(Block* header, const ControlFlow& flow);
  uint32_t CountRounds(const Loop& loop);
  bool Gather(Loop& loop, const ControlFlow& flow);
  void Unroll(const Loop& loop);
  Block* CopyRound(const Loop& loop, Block* exit, bool is_last);
  Inst* Copied(Inst* value) const { return copies_.Get(value) ? copies_.Get(value) : value; }

  Module& module_;
  ConstantFolder& folder_;
  Builder b_;
  uint64_t budget_;
  uint64_t counting_budget_;  // Counting makes constants, even for a loop that then stays.
  InstMap<Inst*> copies_;
  InstMap<const Block*> owners_;  // Of a block: the header of the loop that it was gathered for.
  InstMap<bool> scratch_;
  Constructs constructs_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FLOW_UNROLL_H_
