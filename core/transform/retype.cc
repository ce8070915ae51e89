#include "core/transform/retype.h"

#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

Inst* PartOfConstant(Module& module, Inst* constant, uint32_t index) {
  if (constant->op() == spv::OpSpecConstantOp) {
    return module.Intern(spv::OpSpecConstantOp, PartType(constant->type(), index),
                         {Lit(spv::OpCompositeExtract), constant, Lit(index)});
  }
  return ListedPart(constant, index);
}

Inst* ConvertConstant(Module& module, Inst* type, Inst* constant) {
  if (constant->type() == type) return constant;
  if (constant->op() == spv::OpConstantNull || constant->op() == spv::OpUndef) return module.Null(type);
  Inst* from = constant->type();
  const bool is_signed = IsSigned(ScalarOf(from));
  if (const std::optional<uint64_t> bits = ConstantBits(constant)) {
    return module.Int(type, is_signed ? static_cast<uint64_t>(SignExtend(*bits, BitWidth(from))) : *bits);
  }
  if (IsScalar(from) || (IsVector(from) && constant->op() == spv::OpSpecConstantOp)) {
    if (IsInt(ScalarOf(from)) && IsInt(ScalarOf(type))) {
      if (BitWidth(from) == BitWidth(type)) {
        return module.Intern(spv::OpSpecConstantOp, type, {Lit(spv::OpIAdd), constant, module.Null(type)});
      }
      return module.Intern(spv::OpSpecConstantOp, type, {Lit(is_signed ? spv::OpSConvert : spv::OpUConvert), constant});
    }
    return module.Intern(spv::OpSpecConstantOp, type,
                         {Lit(spv::OpSelect), constant, module.Int(type, 1), module.Int(type, 0)});
  }
  std::vector<Operand> parts;
  const bool lists_all = ListsParts(constant) && !IsReplicated(constant);
  const uint32_t count = lists_all ? constant->size() : PartsToCopy(from, "an initializer that has to be converted");
  for (uint32_t i = 0; i < count; ++i) {
    parts.emplace_back(ConvertConstant(module, PartType(type, i), PartOfConstant(module, constant, i)));
  }
  return module.Composite(type, parts);
}

}  // namespace

bool AreConvertible(const Inst* a, const Inst* b) {
  if (a == b) return true;
  if (!IsComposite(a) || !IsComposite(b)) return (IsInt(a) || IsBool(a)) && (IsInt(b) || IsBool(b));
  if (a->op() != b->op() || !PartCount(a) || PartCount(a) != PartCount(b)) return false;
  for (uint32_t i = 0; i < (IsStruct(a) ? a->size() : 1); ++i) {
    if (!AreConvertible(a->arg(i), b->arg(i))) return false;
  }
  return true;
}

void FitToPointee(Builder& builder, Inst* access) {
  Inst* held = Pointee(AccessedPointer(access)->type());
  if (AccessedType(access) == held) return;
  builder.Before(access);
  if (access->op() == spv::OpStore)
    return access->set_operand(StoreOp::kValue, builder.Reshape(held, StoreOp(access).value()));
  builder.Replace(access, builder.Reshape(access->type(), builder.Emit(spv::OpLoad, held, access->operands())));
}

void RetypeAccesses(Module& module, const InstMap<bool>& is_retyped) {
  InstMap<bool> is_affected = is_retyped;
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpCopyMemory) {
      const CopyOp copy(inst);
      if (!is_affected.Get(copy.target()) && !is_affected.Get(copy.source())) return;
      Inst* load = b.Before(inst).Load(copy.source());
      SplitCopy(module, inst, load, b.Reshape(Pointee(copy.target()->type()), load));
    } else if (op == spv::OpLoad || op == spv::OpStore) {
      if (is_affected.Get(AccessedPointer(inst))) FitToPointee(b, inst);
    } else if ((IsAccessChain(op) || op == spv::OpCopyObject) && is_affected.Get(SourceOf(inst))) {
      inst->set_type(module.PointerType(StorageOf(SourceOf(inst)->type()), TypeAfterIndices(inst, inst->size())));
      is_affected[inst] = true;
    }
  });
}

void SetPointee(Module& module, Inst* variable, Inst* pointee) {
  if (Inst* initializer = VariableOp(variable).initializer()) {
    variable->set_operand(VariableOp::kInitializer, ConvertConstant(module, pointee, initializer));
  }
  variable->set_type(module.PointerType(StorageOf(variable), pointee));
}

Inst* WithElement(Module& module, Inst* type, Inst* element) {
  if (!IsArray(type)) return element;
  return WithParts(module, type, nullptr, [&](Inst* inner) { return WithElement(module, inner, element); });
}

Inst* WithPointee(Module& module, const Inst* pointer_type, Inst* pointee) {
  return WithParts(module, pointer_type, pointer_type->attributes(), [&](Inst* /*old*/) { return pointee; });
}

}  // namespace spvlegal
