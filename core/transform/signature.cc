#include "core/transform/signature.h"

namespace spvlegal {

Inst* AppendParameter(Module& module, Function* function, Inst* type) {
  NewParameters parameters(module, function);
  for (Inst* old : function->parameters()) parameters.Keep(old);
  Inst* added = parameters.Add(type);
  parameters.Apply();
  return added;
}

}  // namespace spvlegal
