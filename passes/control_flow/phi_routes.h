#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_PHI_ROUTES_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_PHI_ROUTES_H_

#include <cstdint>
#include <vector>

#include "core/ir/builder.h"
#include "passes/control_flow/placement.h"

namespace spvlegal {

// Rebuilds the phis of the old blocks once the new control flow stands. On each new path, a phi's value is known by
// the path's origin: the old block that it left, or the new block where it met other paths to the same target.
//
// Until Finish, the old phis and branches stay in the code to mark their places.
class PhiRoutes {
 public:
  struct Arrival {
    Block* source;
    Block* origin;
  };

  // `values` is scratch space that stays empty between functions.
  PhiRoutes(Module& module, const Cfg& cfg, InstMap<Inst*>& values);

  Inst* OldBranch(uint32_t block) const { return blocks_[block].branch; }

  // Paths to the old block `target` meet in `block`, which is their origin from then on.
  void Join(uint32_t target, Block* block, std::vector<Arrival> arrivals);
  // The code of `target` is placed on a path.
  void Enter(uint32_t target, Block* origin) { blocks_[target].origin = origin; }
  // `exit` is a copy of the terminator of `target`, on a path.
  void ExitEarly(uint32_t target, Inst* exit, Block* origin);
  // Paths to `target` mix with others, so its phis become variables.
  void Demote(uint32_t target) { blocks_[target].is_demoted = true; }

  void Finish();

 private:
  struct Meeting {
    Block* block;
    std::vector<Arrival> arrivals;
  };
  struct Exit {
    Inst* inst;
    Block* origin;
  };
  struct OldBlock {
    std::vector<Inst*> phis;
    Inst* branch = nullptr;
    Block* origin = nullptr;
    bool is_demoted = false;
    std::vector<Meeting> meetings;  // Each after those that lead to it.
    std::vector<Exit> exits;
  };

  void Route(Inst* phi, const OldBlock& old);
  void RouteThroughVariable(Inst* phi, const OldBlock& old);
  Inst* ValueFrom(const Block* origin, const Inst* phi);

  Module& module_;
  Builder builder_;
  InstMap<Inst*>& values_;
  std::vector<OldBlock> blocks_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_PHI_ROUTES_H_
