#include "core/analysis/constructs.h"

#include "core/ir/views.h"

namespace spvlegal {

void Constructs::Claim(const Block* block, const Place& place) {
  if (places_.Get(block).is_reached) return;
  places_[block] = place;
  work_.push_back(block);
}

// A header dominates its merge block and its continue target, so it claims them before any branch does.
void Constructs::Add(const Function& function) {
  for (const Block* block : function.blocks()) places_[block] = {};
  Claim(function.entry(), {.is_reached = true});
  while (!work_.empty()) {
    const Block* block = work_.back();
    work_.pop_back();
    Place place = places_.Get(block);
    if (const Inst* merge = block->merge()) {
      Claim(MergeOp(merge).merge_block(), place);
      const bool is_loop = merge->op() == spv::OpLoopMerge;
      place.header = block;
      ++place.depth;
      if (is_loop || block->terminator()->op() == spv::OpSwitch) place.breakable = block;
      if (is_loop) Claim(MergeOp(merge).continue_target(), place);
    }
    block->ForEachSuccessor([&](const Block* successor) { Claim(successor, place); });
  }
}

}  // namespace spvlegal
