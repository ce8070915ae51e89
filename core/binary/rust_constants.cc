#include "core/binary/rust_constants.h"

#include <algorithm>
#include <vector>

#include "core/ir/marks.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Whether `sized` is `open` with a length for the runtime array that it is or ends in.
bool GivesLength(const Inst* sized, const Inst* open) {
  if (IsRuntimeArray(open))
    return Is(sized, spv::OpTypeArray) && sized->operands()[0].key() == open->operands()[0].key();
  if (!IsStruct(open) || !IsStruct(sized) || sized == open || open->size() != sized->size() || open->size() == 0) {
    return false;
  }
  return std::ranges::equal(sized->operands().first(open->size() - 1), open->operands().first(open->size() - 1), {},
                            &Operand::key, &Operand::key) &&
         GivesLength(sized->arg(open->size() - 1), open->arg(open->size() - 1));
}

Inst* SizedType(Module& module, const Inst* type, Operands parts) {
  if (IsRuntimeArray(type)) {
    Inst* length = module.U32(static_cast<uint32_t>(parts.size()));
    return module.Intern(spv::OpTypeArray, nullptr, {type->arg(0), length}, type->attributes());
  }
  if (!IsStruct(type) || parts.empty() || parts.size() != type->size()) return nullptr;
  Inst* last = parts.back().id()->type();
  if (!GivesLength(last, type->arg(type->size() - 1))) return nullptr;
  std::vector<Operand> members(type->operands().begin(), type->operands().end());
  members.back() = last;
  return module.StructType(members, type->attributes());
}

// A vtable is an array of words, among which stand the lost addresses of functions. Empty if no part is of that kind.
std::vector<Operand> WithTypedStandIns(Module& module, const Inst* type, Operands parts) {
  std::vector<Operand> typed;
  if (!IsArray(type) || !IsInt(type->arg(0))) return typed;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Inst* part = parts[i].id();
    if (!IsPointer(part->type()) || part->zombie().empty()) continue;
    if (typed.empty()) typed.assign(parts.begin(), parts.end());
    const Attributes mark = {.zombie = part->zombie(), .zombie_location = part->attributes()->zombie_location};
    typed[i] = module.Intern(spv::OpUndef, type->arg(0), {}, module.NewAttributes(mark));
  }
  return typed;
}

}  // namespace

Inst* TranslateConstant(Module& module, spv::Op op, Inst* type, Operands operands, const Attributes* attributes) {
  if (attributes && ClassifyMark(attributes->zombie) == Mark::kStandIn) {
    return module.Intern(spv::OpUndef, type, {}, attributes);
  }
  if (op != spv::OpConstantComposite) return nullptr;
  Inst* sized = SizedType(module, type, operands);
  const std::vector<Operand> parts = WithTypedStandIns(module, type, operands);
  if (!sized && parts.empty()) return nullptr;
  return module.Intern(op, sized ? sized : type, parts.empty() ? operands : Operands(parts), attributes);
}

void FitVariable(Module& module, Inst* variable) {
  if (variable->op() != spv::OpVariable || StorageOf(variable) != spv::StorageClassPrivate ||
      !IsPointer(variable->type())) {
    return;
  }
  const Inst* declared = Pointee(variable->type());
  Inst* initializer = variable->size() > 1 ? variable->arg(1) : nullptr;
  Inst* type = initializer ? initializer->type() : nullptr;
  if (IsVoid(declared) && (!initializer || initializer->op() == spv::OpUndef)) {
    type = module.StructType({});
    if (initializer) variable->set_operand(1, module.Intern(spv::OpUndef, type, {}, initializer->attributes()));
  } else if (!GivesLength(type, declared)) {
    return;
  }
  variable->set_type(module.PointerType(StorageOf(variable->type()), type));
}

}  // namespace spvlegal
