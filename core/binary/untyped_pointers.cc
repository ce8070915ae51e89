// Reads untyped pointers as typed ones. id_table.h says how.
#include <string>
#include <vector>

#include "core/binary/id_table.h"
#include "core/diagnostics/diagnostic.h"
#include "core/grammar/grammar.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// Nothing has verified the module yet.
void Require(bool condition, spv::Op op, const char* fault) {
  if (!condition) throw FatalError(Code::kMalformed, "malformed " + std::string(grammar::OpName(op)) + ": " + fault);
}

bool IsKept(const Inst* type) { return Is(type, spv::OpTypeUntypedPointerKHR); }

// The pointee of a device address stays in the output, where a byte would need a capability.
Inst* StandIn(Module& module, spv::StorageClass storage) {
  return module.IntType(storage == spv::StorageClassPhysicalStorageBuffer ? 32 : 8);
}

// OpNop for anything but an untyped chain.
spv::Op TypedChainOp(uint32_t op) {
  switch (op) {
    case spv::OpUntypedAccessChainKHR: return spv::OpAccessChain;
    case spv::OpUntypedInBoundsAccessChainKHR: return spv::OpInBoundsAccessChain;
    case spv::OpUntypedPtrAccessChainKHR: return spv::OpPtrAccessChain;
    case spv::OpUntypedInBoundsPtrAccessChainKHR: return spv::OpInBoundsPtrAccessChain;
    default: return spv::OpNop;
  }
}

struct ChainTypes {
  Inst* base;
  Inst* result;
};

// `operands` are those of an untyped chain: a type, the base, and the indices.
ChainTypes TypesOfChain(Module& module, spv::Op op, Operands operands) {
  const size_t first_index = IsPtrAccessChain(op) ? 3 : 2;
  Require(operands.size() >= first_index && IsType(operands[0].id()), op, "its base type is not a type");
  const Inst* given = operands[1].id()->type();
  Require(IsPointer(given), op, "its base is not a pointer");
  Inst* part = operands[0].id();
  Inst* base = module.Intern(spv::OpTypePointer, nullptr, {Lit(StorageOf(given)), part},
                             IsPtrAccessChain(op) ? given->attributes() : nullptr);
  for (const Operand& index : operands.subspan(first_index)) {
    const uint64_t member = IsStruct(part) ? ConstantBits(index.id()).value_or(part->size()) : 0;
    Require(IsComposite(part) && member < part->size(), op, "an index names no part of its base type");
    part = PartType(part, member);
  }
  return {base, module.PointerType(StorageOf(given), part)};
}

class Typer {
 public:
  explicit Typer(Module& module) : module_(module), b_(module) {}

  void Run() {
    std::vector<Inst*> variables = module_.variables;
    module_.ForEachInst([&](Inst* inst) {
      if (inst->op() == spv::OpUntypedVariableKHR) return variables.push_back(inst);
      b_.Before(inst);
      Visit(inst);
    });
    for (Inst* variable : variables) {
      if (variable->op() == spv::OpUntypedVariableKHR) TypeVariable(variable);
    }
  }

 private:
  static Inst* DataType(const Inst* pointer) {
    return pointer->op() == spv::OpUntypedVariableKHR && pointer->size() > 1 ? pointer->arg(1) : nullptr;
  }

  void TypeVariable(Inst* variable) {
    Inst* given = variable->type();
    Inst* type = DataType(variable);
    Require(IsPointer(given) || IsKept(given), variable->op(), "it is not a pointer");
    if (!type) type = IsKept(given) ? given : Pointee(given);
    Require(IsType(type), variable->op(), "its data type is not a type");
    variable->set_type(module_.PointerType(StorageOf(variable), type));
    std::vector<Operand> operands = {variable->operands()[0]};
    if (variable->size() > 2) operands.emplace_back(variable->arg(2));
    module_.Rewrite(variable, spv::OpVariable, operands);
  }

  Inst* Cast(Inst* type, Inst* pointer) {
    if (DataType(pointer) == Pointee(type) && !type->attributes()) return pointer;
    if (DataType(pointer)) return b_.Emit(spv::OpBitcast, type, {pointer});
    if (IsKept(pointer->type())) return b_.Emit(kOpHeapCast, type, {pointer});
    // Casts of variables are not folded, since a variable has yet to get its type.
    const bool is_chain = pointer->op() == spv::OpBitcast && pointer->size() == 1 && pointer->arg(0)->type() == type &&
                          !DataType(pointer->arg(0)) && pointer->zombie().empty();
    if (is_chain) return pointer->arg(0);
    return pointer->type() == type ? pointer : b_.Emit(spv::OpBitcast, type, {pointer});
  }

  bool IsUntyped(const Inst* pointer) {
    const Inst* type = pointer->type();
    return IsKept(type) || (IsPointer(type) && Pointee(type) == StandIn(module_, StorageOf(type)));
  }

  void PointAt(Inst* user, uint32_t position, Inst* pointee) {
    Inst* pointer = user->arg(position);
    if (!pointee || !IsUntyped(pointer)) return;
    user->set_operand(position, Cast(module_.PointerType(StorageOf(pointer->type()), pointee), pointer));
  }

  void Visit(Inst* inst) {
    const spv::Op op = inst->op();
    if (TypedChainOp(op) != spv::OpNop) return TypeChain(inst);
    switch (op) {
      case spv::OpLoad: return PointAt(inst, 0, inst->type());
      case spv::OpStore: return PointAt(inst, 0, inst->arg(1)->type());
      case spv::OpAtomicStore: return PointAt(inst, 0, inst->arg(3)->type());
      case spv::OpAtomicFlagClear:
      case spv::OpAtomicFlagTestAndSet: return PointAt(inst, 0, module_.U32Type());
      case spv::OpCopyMemory: return TypeCopy(inst);
      case spv::OpExtInst: return TypeOutParameter(inst);
      case spv::OpPtrDiff:
        if (DataType(inst->arg(0)) && IsPointer(inst->arg(0)->type())) {
          inst->set_operand(0, Cast(inst->arg(0)->type(), inst->arg(0)));
        }
        return;
      case spv::OpUntypedArrayLengthKHR:
        if (IsKept(inst->arg(1)->type())) return;
        Require(IsStruct(inst->arg(0)), op, "it names no struct");
        PointAt(inst, 1, inst->arg(0));
        return module_.Rewrite(inst, spv::OpArrayLength, {inst->arg(1), Lit(inst->literal(2))});
      case spv::OpUntypedPrefetchKHR: return inst->Erase();
      case spv::OpUntypedGroupAsyncCopyKHR: return TypeAsyncCopy(inst);
      default: break;
    }
    if (op == kOpAbort) return;
    if (IsAtomic(op)) return PointAt(inst, 0, inst->type());
    if (grammar::OpName(op).starts_with("OpCooperative")) RefuseUntypedOperands(inst);
  }

  void TypeChain(Inst* chain) {
    if (IsKept(chain->type())) return;
    const spv::Op op = TypedChainOp(chain->op());
    const ChainTypes types = TypesOfChain(module_, op, chain->operands());
    std::vector<Operand> operands(chain->operands().begin() + 1, chain->operands().end());
    operands[0] = Cast(types.base, chain->arg(1));
    Inst* typed = b_.Emit(op, types.result, operands);
    typed->set_attributes(chain->attributes());
    module_.Rewrite(chain, spv::OpBitcast, {typed});
  }

  // The typed side tells how much is copied.
  void TypeCopy(Inst* copy) {
    const uint32_t untyped = IsUntyped(copy->arg(0)) ? 0 : 1;
    const Inst* other = copy->arg(1 - untyped)->type();
    if (!IsPointer(other)) return;
    // A typed pointer to a stand-in's type looks untyped too.
    const Inst* own = copy->arg(untyped)->type();
    if (IsPointer(own) && IsUntyped(copy->arg(0)) && IsUntyped(copy->arg(1)) && Pointee(own) != Pointee(other)) {
      throw FatalError(Code::kUnsupported,
                       "the size of an OpCopyMemory between a device address and an untyped pointer is not known; "
                       "use OpCopyMemorySized");
    }
    PointAt(copy, untyped, Pointee(other));
    PointAt(copy, 1 - untyped, Pointee(other));
  }

  // OpenCL.std is lowered without regard to what its pointers point to.
  void TypeOutParameter(Inst* call) {
    if (call->arg(0)->name() != "GLSL.std.450" || call->size() != 4) return;
    if (call->literal(1) == GLSLstd450Modf) PointAt(call, 3, call->type());
    if (call->literal(1) == GLSLstd450Frexp) {
      PointAt(call, 3, module_.VectorType(module_.IntType(32, true), Lanes(call->type())));
    }
  }

  void TypeAsyncCopy(Inst* copy) {
    const uint64_t bytes = ConstantBits(copy->arg(3)).value_or(0);
    if (bytes == 0 || bytes > limits::kValueParts) {
      throw FatalError(Code::kUnsupported, "the element size of an asynchronous copy is not a small constant");
    }
    const uint32_t unit = bytes % 4 == 0 ? 4 : 1;
    Inst* element = module_.IntType(unit * 8);
    if (bytes != unit) element = module_.ArrayType(element, module_.Int(module_.U32Type(), bytes / unit));
    PointAt(copy, 1, element);
    PointAt(copy, 2, element);
    module_.Rewrite(copy, spv::OpGroupAsyncCopy,
                    {copy->arg(0), copy->arg(1), copy->arg(2), copy->arg(4), copy->arg(5), copy->arg(6)});
  }

  // Its stride would count in the stand-in.
  void RefuseUntypedOperands(const Inst* inst) {
    for (const Operand& operand : inst->operands()) {
      const Inst* pointer = operand.is_id() ? operand.id() : nullptr;
      if (!pointer || !IsUntyped(pointer) || IsKept(pointer->type()) || IsAccessChain(pointer->op())) continue;
      throw FatalError(Code::kUnsupported,
                       std::string(grammar::OpName(inst->op())) + " through an untyped pointer cannot be rewritten");
    }
  }

  Module& module_;
  Builder b_;
};

}  // namespace

Inst* UntypedPointerType(Module& module, Operands operands, const Attributes* attributes) {
  module.Declare(spv::CapabilityUntypedPointersKHR);
  const auto storage = static_cast<spv::StorageClass>(operands[0].literal());
  const bool is_descriptor = storage == spv::StorageClassUniformConstant || storage == spv::StorageClassUniform ||
                             storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassImage;
  if (is_descriptor && module.Declares(spv::CapabilityDescriptorHeapEXT)) {
    return module.Intern(spv::OpTypeUntypedPointerKHR, nullptr, operands, attributes);
  }
  return module.Intern(spv::OpTypePointer, nullptr, {operands[0], StandIn(module, storage)}, attributes);
}

Inst* TypeConstantChain(Module& module, Inst* type, Operands operands) {
  const spv::Op op = TypedChainOp(operands[0].literal());
  if (op == spv::OpNop) return nullptr;
  const auto cast = [&](Inst* to, Operand pointer) {
    return module.Intern(spv::OpSpecConstantOp, to, {Lit(spv::OpBitcast), pointer});
  };
  const ChainTypes types = TypesOfChain(module, op, operands.subspan(1));
  std::vector<Operand> typed = {Lit(op), cast(types.base, operands[2])};
  typed.insert(typed.end(), operands.begin() + 3, operands.end());
  return cast(type, module.Intern(spv::OpSpecConstantOp, types.result, typed));
}

void TypePointers(Module& module) {
  if (module.Declares(spv::CapabilityUntypedPointersKHR) ||
      module.MentionsAny({spv::OpUntypedVariableKHR, spv::OpUntypedAccessChainKHR, spv::OpUntypedInBoundsAccessChainKHR,
                          spv::OpUntypedPtrAccessChainKHR, spv::OpUntypedInBoundsPtrAccessChainKHR})) {
    Typer(module).Run();
  }
}

}  // namespace spvlegal
