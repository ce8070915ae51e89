#ifndef SPVLEGAL_PASSES_LINK_CONVERTER_H_
#define SPVLEGAL_PASSES_LINK_CONVERTER_H_

#include <cstdint>
#include <unordered_map>

#include "core/analysis/layout_comparer.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"

namespace spvlegal {

// Builder::Reshape for types that may hold arrays of specializable length. It splits no block, so it works on code that
// is not mended yet.
class Converter {
 public:
  explicit Converter(Layout& layout) : comparer_(layout) {}

  Inst* Convert(Builder& b, Inst* type, Inst* value);

 private:
  Function* RoutineFor(Module& module, Inst* to, Inst* from);

  LayoutComparer comparer_;
  TypeContains has_struct_{IsStruct};
  TypeContains is_specializable_{IsSpecializableArray};
  std::unordered_map<uint64_t, Function*> routines_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_CONVERTER_H_
