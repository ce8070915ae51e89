#include "core/transform/retype.h"

#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

Inst* Convert(Builder& b, Inst* type, Inst* value) {
  Module& module = b.module();
  if (value->type() == type) return value;
  if (IsAggregate(type)) {
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < PartCount(type); ++i)
      parts.emplace_back(Convert(b, PartType(type, i), b.Extract(value, i)));
    return b.Construct(type, parts);
  }
  if (IsBool(ScalarOf(type))) return b.Compare(spv::OpINotEqual, value, module.Null(value->type()));
  if (IsBool(ScalarOf(value->type()))) return b.Select(value, module.Int(type, 1), module.Int(type, 0));
  return b.ResizeInt(type, value, IsSigned(ScalarOf(value->type())));
}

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

void RetypeChain(Module& module, Inst* chain) {
  Inst* type = Pointee(chain->arg(0)->type());
  for (uint32_t i = 1; i < chain->size(); ++i) type = PartType(type, ConstantBits(chain->arg(i)).value_or(0));
  chain->set_type(module.PointerType(StorageOf(chain->arg(0)->type()), type));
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

void RetypeAccesses(Module& module, const InstMap<bool>& is_retyped) {
  InstMap<bool> is_affected = is_retyped;
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpCopyMemory && (is_affected.Get(inst->arg(0)) || is_affected.Get(inst->arg(1)))) {
      Inst* value = Convert(b, Pointee(inst->arg(0)->type()), b.Before(inst).Load(inst->arg(1)));
      return module.Rewrite(inst, spv::OpStore, {inst->arg(0), value});
    }
    const bool is_chain = IsAccessChain(op) || op == spv::OpCopyObject;
    if (!(is_chain || op == spv::OpLoad || op == spv::OpStore) || !is_affected.Get(inst->arg(0))) return;
    Inst* pointee = Pointee(inst->arg(0)->type());
    if (is_chain) {
      RetypeChain(module, inst);
      is_affected[inst] = true;
    } else if (op == spv::OpStore) {
      inst->set_operand(1, Convert(b.Before(inst), pointee, inst->arg(1)));
    } else if (inst->type() != pointee) {
      b.Replace(inst, Convert(b, inst->type(), b.Before(inst).Emit(spv::OpLoad, pointee, inst->operands())));
    }
  });
}

void SetPointee(Module& module, Inst* variable, Inst* pointee) {
  if (variable->size() > 1) variable->set_operand(1, ConvertConstant(module, pointee, variable->arg(1)));
  variable->set_type(module.PointerType(StorageOf(variable), pointee));
}

Inst* WithElement(Module& module, Inst* type, Inst* element) {
  if (!IsArray(type)) return element;
  return module.ArrayType(WithElement(module, type->arg(0), element), type->size() > 1 ? type->arg(1) : nullptr);
}

}  // namespace spvlegal
