#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_CONTENTS_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_CONTENTS_H_

#include <cstdint>
#include <vector>

#include "passes/pointers/analysis/fact.h"

namespace spvlegal {

// What facts are made of.
struct Lattice {
  Roots& roots;
  Paths& paths;
};

// Makes `into` cover `other` too. Returns whether that changed it.
bool Join(Lattice lattice, Fact& into, const Fact& other);

// The addresses that one root's memory may hold, by where they are stored.
class Contents {
 public:
  // Returns whether anything is new.
  bool Store(Lattice lattice, const Congruence& offset, int64_t size, const Fact& value);
  void Load(Lattice lattice, const Congruence& offset, int64_t size, Fact& into) const;

 private:
  struct Field {
    Congruence offset;
    int64_t size;
    Fact value;
  };

  std::vector<Field> fields_;
  bool is_blurred_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_CONTENTS_H_
