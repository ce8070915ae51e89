// The part of Retyper that deals with types, constants and module-level variables.
#include <algorithm>
#include <unordered_map>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

bool IsLayout(const Decoration& decoration) {
  switch (decoration.kind) {
    case spv::DecorationOffset:
    case spv::DecorationArrayStride:
    case spv::DecorationMatrixStride:
    case spv::DecorationRowMajor:
    case spv::DecorationColMajor:
    case spv::DecorationBlock:
    case spv::DecorationBufferBlock: return true;
    default: return false;
  }
}

const Attributes* WithoutLayout(Module& module, const Inst* type) {
  std::vector<Decoration> decorations(type->decorations().begin(), type->decorations().end());
  if (std::erase_if(decorations, IsLayout) == 0) return type->attributes();
  return module.NewAttributes({type->name(), {}, 0, decorations});
}

// Those of our operations that a shader's OpSpecConstantOp takes.
bool IsConstantOperation(spv::Op op) {
  switch (op) {
    case spv::OpSConvert:
    case spv::OpUConvert:
    case spv::OpFConvert:
    case spv::OpSNegate:
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod:
    case spv::OpVectorShuffle:
    case spv::OpCompositeExtract:
    case spv::OpCompositeInsert: return true;
    default:
      return (op >= spv::OpLogicalEqual && op <= spv::OpSLessThanEqual) ||
             (op >= spv::OpShiftRightLogical && op <= spv::OpNot);
  }
}

}  // namespace

bool KeepsTypes(const Module& module, spv::StorageClass storage) {
  if (storage == spv::StorageClassWorkgroup) return module.Declares(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
  return storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate;
}

// Operands come before their users, so one sweep does it. Most globals are dead by now: one that has no new form is
// only noted here, and refused where it is used.
void Retyper::MapGlobals() {
  const Values globals(module_.interned().begin(), module_.interned().end());
  for (Inst* global : globals) {
    if (IsDeviceAddress(global)) continue;
    Inst* obstacle = global->type() ? obstacles_.Get(global->type()) : nullptr;
    for (const Operand& operand : global->operands()) {
      if (!obstacle && operand.is_id()) obstacle = obstacles_.Get(operand.id());
    }
    Inst* mapped = global;
    if (IsType(global)) {
      mapped = MapType(global);
    } else if (IsConstant(global) && (obstacle || IsAffected(global))) {
      mapped = obstacle ? nullptr : MapConstant(global);
    }
    if (!mapped && !obstacle) {
      obstacle = IsType(global) ? global : ChangedLeaf(global->type());
      for (const Operand& operand : global->operands()) {
        if (!obstacle && operand.is_id()) obstacle = ChangedLeaf(operand.id()->type());
      }
    }
    if (!mapped) mapped = IsType(global) ? module_.U32Type() : module_.Undef(NewType(global->type()));
    if (mapped != global) mapped_[global] = mapped;
    if (obstacle) obstacles_[global] = obstacle;
  }
  // Vulkan ignores the value that a host gives for a specialization constant that is not there.
  std::erase_if(module_.pinned, [&](Inst* global) {
    const bool goes = IsConstant(global) && mapped_.Get(global) && !global->Has(spv::DecorationBuiltIn);
    changed_ |= goes && !global->Has(spv::DecorationSpecId);
    return goes && (obstacles_.Get(global) || !global->Has(spv::DecorationSpecId));
  });
  for (Inst*& global : module_.pinned) {
    if (IsConstant(global)) global = Get(global);
  }
  for (EntryPoint& entry : module_.entry_points) {
    for (ExecutionMode& mode : entry.modes) {
      for (Operand& operand : mode.operands) {
        if (operand.is_id() && IsConstant(operand.id())) operand = Get(operand.id());
      }
    }
  }
}

Inst* Retyper::MapType(Inst* type) {
  if (IsScalar(type)) return NewScalarType(type);
  if (IsAggregate(type)) return MapAggregate(type);
  if (IsVector(type)) {
    Inst* lane = NewType(ScalarOf(type));
    if (BecomesArray(type)) return module_.ArrayType(lane, module_.U32(Lanes(type)));
    return lane == ScalarOf(type) ? type : module_.VectorType(lane, Lanes(type));
  }
  if (!IsPointer(type)) return type;
  Inst* pointee = KeepsTypes(module_, StorageOf(type)) ? KeptType(Pointee(type)) : NewType(Pointee(type));
  return pointee == Pointee(type) ? type : WithPointee(module_, type, pointee);
}

Inst* Retyper::MapAggregate(Inst* type) {
  std::vector<Operand> parts;
  std::vector<Operand> kept_parts;
  for (const Operand& part : type->operands()) {
    if (IsType(part.id())) {
      parts.emplace_back(NewType(part.id()));
      kept_parts.emplace_back(KeptType(part.id()));
      continue;
    }
    Inst* length = part.id();
    if (obstacles_.Get(length)) {
      length = module_.U32(1);
    } else if (mapped_.Get(length) && ConstantBits(length).value_or(0) > UINT32_MAX) {
      length = module_.U32(UINT32_MAX);  // No index reaches further.
    } else if (mapped_.Get(length)) {
      Block* code = module_.NewBlock();
      builder_.AtEnd(code);
      in_constant_ = true;
      length = Hoist(code, Index(length));
    }
    parts.emplace_back(length);
    kept_parts.emplace_back(length);
  }
  const auto same = [&](const std::vector<Operand>& list) {
    return std::ranges::equal(list, type->operands(), {}, &Operand::key, &Operand::key);
  };
  if (!same(kept_parts)) kept_[type] = module_.Intern(type->op(), nullptr, kept_parts, type->attributes());
  if (std::ranges::equal(parts, kept_parts, {}, &Operand::key, &Operand::key)) return KeptType(type);
  return module_.Intern(type->op(), nullptr, parts, WithoutLayout(module_, type));
}

Inst* Retyper::MapConstant(Inst* constant) {
  Inst* type = NewType(constant->type());
  switch (constant->op()) {
    case spv::OpUndef: return module_.Undef(type);
    case spv::OpConstantNull: return module_.Null(type);
    case spv::OpConstant:
    case spv::OpSpecConstant: return NewScalarConstant(constant);
    case spv::OpSpecConstantOp: return MapConstantOperation(constant);
    default: return Remade(module_, constant, type, constant->attributes(), [this](Inst* part) { return Get(part); });
  }
}

// Lowers the operation like code, in a block of its own, and turns that code back into constants.
Inst* Retyper::MapConstantOperation(Inst* constant) {
  const auto op = ConstantOp(constant).op();
  const std::span<Operand> operands = ConstantOp(constant).operands();
  const auto is_pointer = [](Operand operand) { return operand.is_id() && IsPointer(operand.id()->type()); };
  if (IsPointer(constant->type()) || std::ranges::any_of(operands, is_pointer)) return nullptr;
  Block* code = module_.NewBlock();
  builder_.AtEnd(code);
  in_constant_ = true;
  return Hoist(code, Rewrite(module_.NewInst(op, constant->type(), operands)));
}

Inst* Retyper::Hoist(Block* code, Inst* result) {
  in_constant_ = false;
  std::unordered_map<const Inst*, Inst*> constants;
  const auto constant_for = [&](Inst* value) { return !value || IsConstant(value) ? value : constants[value]; };
  for (const Inst* inst : code->insts()) {
    std::vector<Operand> operands = {Lit(inst->op())};
    for (const Operand& operand : inst->operands()) {
      if (!operand.is_id()) {
        operands.push_back(operand);
      } else if (Inst* constant = constant_for(operand.id())) {
        operands.emplace_back(constant);
      }
    }
    if (operands.size() != inst->size() + 1) continue;
    Inst* type = inst->type();
    if (inst->op() == spv::OpCompositeConstruct) {
      constants[inst] = module_.Composite(type, std::span(operands).subspan(ConstantOp::kFirstOperand));
    } else if (IsConstantOperation(inst->op())) {
      constants[inst] = module_.Intern(spv::OpSpecConstantOp, type, operands);
    } else if (inst->op() == spv::OpBitcast && IsInt(type) && IsInt(SourceOf(inst)->type())) {
      constants[inst] =
          module_.Intern(spv::OpSpecConstantOp, type, {Lit(spv::OpIAdd), operands[1], module_.Null(type)});
    }
  }
  return constant_for(result);
}

void Retyper::RewriteVariables() {
  for (Inst*& variable : module_.variables) {
    if (!IsAffected(variable)) continue;
    RefuseObstacles(variable);
    Inst* old = variable;
    variable = module_.NewInst(spv::OpVariable, NewType(old->type()), {old->operands()[VariableOp::kStorage]});
    variable->set_attributes(old->attributes());
    variable->set_location(old->location());
    if (VariableOp(old).initializer()) {
      Inst* initializer = VariableOp(old).initializer();
      if (Get(initializer)->type() == Pointee(variable->type())) {
        initializer = Get(initializer);
      } else {
        Refuse(old, "the initializer of `" + DisplayName(old) + "`", ChangedLeaf(initializer->type()));
      }
      module_.AppendOperands(variable, {initializer});
    }
    Finish(old, variable);
  }
}

Inst* Retyper::ChangedLeaf(Inst* type) const {
  if (IsPointer(type)) return IsLogicalPointer(type) ? ChangedLeaf(Pointee(type)) : nullptr;
  if (!Changes(type)) return nullptr;
  if (!IsAggregate(type)) return type;
  for (const Operand& part : type->operands()) {
    if (Inst* leaf = ChangedLeaf(IsType(part.id()) ? part.id() : part.id()->type())) return leaf;
  }
  return nullptr;
}

bool Retyper::RefuseObstacles(const Inst* inst) {
  const auto refuse = [&](const Inst* global) {
    Inst* obstacle = global ? obstacles_.Get(global) : nullptr;
    if (obstacle) Refuse(inst, IsSpecConstant(global) ? "a specialization constant" : "this value", obstacle);
    return obstacle != nullptr;
  };
  return refuse(inst->type()) || std::ranges::any_of(inst->operands(), [&](Operand operand) {
           return operand.is_id() && refuse(operand.id());
         });
}

}  // namespace spvlegal
