// The interned part of Module: types, constants and strings.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "core/ir/module.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

uint64_t Mix(uint64_t hash, uint64_t value) { return std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29); }

uint64_t Hash(spv::Op op, const Inst* type, Operands operands, const Attributes* attributes) {
  uint64_t hash = Mix(op, reinterpret_cast<uintptr_t>(type));
  for (const Operand& operand : operands) hash = Mix(hash, operand.key());
  if (!attributes) return hash;
  hash = Mix(hash, std::hash<std::string_view>()(attributes->name));
  hash = Mix(Mix(hash, attributes->zombie.size()), attributes->zombie_location);
  hash = Mix(hash, attributes->declaration);
  for (const Decoration& decoration : attributes->decorations) {
    hash = Mix(hash, decoration.kind);
    for (const Operand& operand : decoration.operands) hash = Mix(hash, operand.key());
  }
  return hash;
}

bool SameOperands(std::span<const Operand> a, std::span<const Operand> b) {
  return std::ranges::equal(a, b, {}, &Operand::key, &Operand::key);
}

bool SameAttributes(const Attributes* a, const Attributes* b) {
  if (a == b || !a || !b) return a == b;
  return a->name == b->name && a->zombie == b->zombie && a->zombie_location == b->zombie_location &&
         a->declaration == b->declaration && a->size == b->size &&
         std::ranges::equal(a->decorations, b->decorations, [](const Decoration& x, const Decoration& y) {
           return x.kind == y.kind && x.member == y.member && SameOperands(x.operands, y.operands);
         });
}

// Rounds to nearest, ties to even.
uint32_t HalfBits(double value) {
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) return 0x7E00;
  if (magnitude >= 65520.0) return sign | 0x7C00;
  const int exponent = magnitude == 0 ? -14 : std::max(std::ilogb(magnitude), -14);
  const auto significand = static_cast<uint32_t>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<uint32_t>(exponent + 14) << 10) + significand);
}

}  // namespace

Inst** Module::FindSlot(spv::Op op, const Inst* type, Operands operands, const Attributes* attributes) {
  if (interned_.size() * 2 >= intern_table_.size()) {
    intern_table_.assign(std::max<size_t>(intern_table_.size() * 4, 256), nullptr);
    for (Inst* inst : interned_) {
      Inst** slot = FindSlot(inst->op(), inst->type(), inst->operands(), inst->attributes());
      if (!*slot) *slot = inst;
    }
  }
  for (uint64_t position = Hash(op, type, operands, attributes);; ++position) {
    Inst*& slot = intern_table_[position & (intern_table_.size() - 1)];
    if (!slot || (slot->op() == op && slot->type() == type && SameOperands(slot->operands(), operands) &&
                  SameAttributes(slot->attributes(), attributes))) {
      return &slot;
    }
  }
}

Inst* Module::Intern(spv::Op op, Inst* type, Operands operands, const Attributes* attributes) {
  Inst** slot = FindSlot(op, type, operands, attributes);
  if (!*slot) {
    *slot = NewInst(op, type, operands);
    (*slot)->set_attributes(attributes);
    interned_.push_back(*slot);
  }
  return *slot;
}

void Module::Adopt(Inst* inst) {
  Inst** slot = FindSlot(inst->op(), inst->type(), inst->operands(), inst->attributes());
  if (!*slot) *slot = inst;
  interned_.push_back(inst);
}

Inst* Module::InternText(spv::Op op, std::string_view text) {
  const Attributes key = {text, {}, 0, {}};
  Inst* found = *FindSlot(op, nullptr, {}, text.empty() ? nullptr : &key);
  return found ? found : Intern(op, nullptr, {}, NewAttributes(key));
}

Inst* Module::String(std::string_view text) { return InternText(spv::OpString, text); }

Inst* Module::InstructionSet(std::string_view name) {
  const size_t known = interned_.size();
  Inst* set = InternText(spv::OpExtInstImport, name);
  if (interned_.size() != known) instruction_sets_.push_back(set);
  return set;
}

Inst* Module::FindInstructionSet(std::string_view name) const {
  const auto found = std::ranges::find(instruction_sets_, name, &Inst::name);
  return found == instruction_sets_.end() ? nullptr : *found;
}

Inst* Module::IntType(uint32_t width, bool is_signed) {
  return Intern(spv::OpTypeInt, nullptr, {Lit(width), Lit(is_signed)});
}

Inst* Module::FloatType(uint32_t width) { return Intern(spv::OpTypeFloat, nullptr, {Lit(width)}); }

Inst* Module::VectorType(Inst* component, uint32_t lanes) {
  return lanes == 1 ? component : Intern(spv::OpTypeVector, nullptr, {component, Lit(lanes)});
}

Inst* Module::ArrayType(Inst* element, Inst* length, uint32_t stride) {
  const Attributes* attributes = nullptr;
  if (stride != 0) {
    const Decoration decoration = NewDecoration(spv::DecorationArrayStride, {Lit(stride)});
    attributes = NewAttributes({{}, {}, 0, {&decoration, 1}});
  }
  return length ? Intern(spv::OpTypeArray, nullptr, {element, length}, attributes)
                : Intern(spv::OpTypeRuntimeArray, nullptr, {element}, attributes);
}

Inst* Module::StructType(Operands members, const Attributes* attributes) {
  return Intern(spv::OpTypeStruct, nullptr, members, attributes);
}

Inst* Module::PointerType(spv::StorageClass storage, Inst* pointee) {
  return Intern(spv::OpTypePointer, nullptr, {Lit(storage), pointee});
}

Inst* Module::Splat(Inst* type, Inst* scalar) {
  return IsVector(type) ? Composite(type, std::vector<Operand>(Lanes(type), scalar)) : scalar;
}

Inst* Module::Int(Inst* type, uint64_t bits) {
  Inst* scalar = ScalarOf(type);
  const uint32_t width = BitWidth(scalar);
  // SPIR-V fills the rest of a literal's last word with the sign of a signed type, else with zeros.
  bits = IsSigned(scalar) ? static_cast<uint64_t>(SignExtend(bits, width)) : bits & LowBits(width);
  if (width <= 32) return Splat(type, Intern(spv::OpConstant, scalar, {Lit(bits)}));
  std::vector<Operand> words = {Lit(bits), Lit(bits >> 32)};
  words.resize((width + 31) / 32, Lit(0));
  return Splat(type, Intern(spv::OpConstant, scalar, words));
}

Inst* Module::Float(Inst* type, double value) {
  switch (BitWidth(type)) {
    case 16: return Int(type, HalfBits(value));
    case 32: return Int(type, std::bit_cast<uint32_t>(static_cast<float>(value)));
    default: return Int(type, std::bit_cast<uint64_t>(value));
  }
}

Inst* Module::Bool(bool value, Inst* type) {
  Inst* scalar = Intern(value ? spv::OpConstantTrue : spv::OpConstantFalse, BoolType());
  return type ? Splat(type, scalar) : scalar;
}

Inst* Module::Null(Inst* type) {
  if (IsInt(type) || IsFloat(type)) return Int(type, 0);
  return IsBool(type) ? Bool(false) : Intern(spv::OpConstantNull, type);
}

Inst* Module::Composite(Inst* type, Operands parts) {
  const bool specializable = std::ranges::any_of(parts, [](Operand part) { return IsSpecConstant(part.id()); });
  return Intern(specializable ? spv::OpSpecConstantComposite : spv::OpConstantComposite, type, parts);
}

}  // namespace spvlegal
