#include "passes/pointers/analysis/address_flow.h"

#include <cstdint>
#include <optional>

#include "core/ir/query.h"
#include "core/ir/views.h"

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
  const std::optional<uint64_t> address = ConstantBits(SourceOf(conversion));
  if (!address || *address == 0) return address.has_value();
  return conversion->zombie().empty() && (*address <= 4096 || static_cast<uint32_t>(*address) == 0xAAAAAAAA);
}

bool KeepsAddress(const Inst* inst) {
  if (inst->op() == spv::OpBitwiseAnd) return SignedConstant(BinaryOp(inst).right()).value_or(0) < 0;
  return inst->op() == spv::OpIAdd || inst->op() == spv::OpISub || inst->op() == spv::OpUConvert;
}

bool MayLeaveItsObject(const Inst* chain) {
  if (chain->op() != spv::OpPtrAccessChain || BitWidth(ChainOp(chain).element()->type()) <= 32) return false;
  const std::optional<int64_t> step = SignedConstant(ChainOp(chain).element());
  return !step || *step != static_cast<int16_t>(*step);
}

Fact Blurred(Fact fact) {
  if (fact.roots != 0) {
    fact.offset = {0, 1};
    fact.path = kLostPath;
  }
  return fact;
}

}  // namespace spvlegal
