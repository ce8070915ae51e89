#include "passes/pointers/address_flow.h"

#include <cstdint>
#include <optional>

#include "core/ir/query.h"

namespace spvlegal {

bool OnlyMoves(spv::Op op) {
  switch (op) {
    case spv::OpPhi:
    case spv::OpSelect:
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
    case spv::OpBitcast:
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr:
    case spv::OpCompositeConstruct:
    case spv::OpCompositeExtract:
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle:
    case spv::OpGenericCastToPtrExplicit: return true;
    default: return false;
  }
}

bool IsPlaceholder(const Inst* conversion) {
  const std::optional<uint64_t> address = ConstantBits(conversion->arg(0));
  if (!address || *address == 0) return address.has_value();
  return conversion->zombie().empty() && (*address <= 4096 || static_cast<uint32_t>(*address) == 0xAAAAAAAA);
}

Fact Blurred(Fact fact) {
  if (fact.roots != 0) {
    fact.offset = {0, 1};
    fact.path = kLostPath;
  }
  return fact;
}

}  // namespace spvlegal
