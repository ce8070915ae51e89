#include "passes/import/zig_dialect.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

bool TranslateZigDialect(PassContext& context) {
  Module& module = context.module();
  if (!module.from_zig) return false;
  Builder b(module);
  module.ForEachInst([&](Inst* chain) {
    if (!IsAccessChain(chain->op()) || chain->size() < 2 || !IsPointer(chain->type())) return;
    Inst* member = TypeAfterIndices(chain, chain->size());
    if (!member || member == Pointee(chain->type()) || !IsStruct(TypeAfterIndices(chain, chain->size() - 1))) return;
    Inst* type = module.PointerType(StorageOf(chain->type()), member);
    module.Rewrite(chain, spv::OpBitcast, {b.Before(chain).Emit(chain->op(), type, chain->operands())});
  });
  return true;
}

}  // namespace spvlegal
