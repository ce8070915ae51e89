#ifndef SPVLEGAL_CORE_ANALYSIS_CONSTRUCTS_H_
#define SPVLEGAL_CORE_ANALYSIS_CONSTRUCTS_H_

#include <cstdint>
#include <vector>

#include "core/ir/inst.h"

namespace spvlegal {

// Where blocks lie among the selections and loops that merge instructions declare. A header lies outside its own. For
// wrong merges the answers mean nothing, but there are some.
class Constructs {
 public:
  struct Place {
    const Block* header = nullptr;     // Of the innermost construct.
    const Block* breakable = nullptr;  // The header of the innermost loop or switch.
    uint32_t depth = 0;
    bool is_reached = false;
  };

  // One object serves many functions, and each again after a change.
  void Add(const Function& function);
  Place operator[](const Block* block) const { return places_.Get(block); }

 private:
  void Claim(const Block* block, const Place& place);

  InstMap<Place> places_;
  std::vector<const Block*> work_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_CONSTRUCTS_H_
