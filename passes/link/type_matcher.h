#ifndef SPVLEGAL_PASSES_LINK_TYPE_MATCHER_H_
#define SPVLEGAL_PASSES_LINK_TYPE_MATCHER_H_

#include <cstdint>
#include <string>
#include <unordered_set>

#include "core/ir/inst.h"

namespace spvlegal {

// Compares the types that two inputs give to one symbol.
class TypeMatcher {
 public:
  // Whether they differ only in names, layout, signedness and pointer types.
  bool Match(const Inst* a, const Inst* b);
  // What is wrong, or "".
  std::string Compare(Inst* use, Inst* definition);

 private:
  bool HaveSameValue(const Inst* a, const Inst* b, uint32_t depth);
  std::string CompareVariables(const Inst* use, const Inst* definition);

  std::unordered_set<uint64_t> matched_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_TYPE_MATCHER_H_
