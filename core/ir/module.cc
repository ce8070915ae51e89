#include "core/ir/module.h"

#include <algorithm>
#include <tuple>

#include "core/diagnostics/diagnostic.h"

namespace spvlegal {
namespace {

Attributes AttributesOf(const Inst* inst) { return inst->attributes() ? *inst->attributes() : Attributes(); }

}  // namespace

const ExecutionMode* EntryPoint::FindMode(spv::ExecutionMode mode) const {
  const auto found = std::ranges::find(modes, mode, &ExecutionMode::mode);
  return found == modes.end() ? nullptr : &*found;
}

bool Module::Declares(spv::Capability capability) const { return std::ranges::count(capabilities, capability) != 0; }

void Module::Declare(spv::Capability capability) {
  if (!Declares(capability)) capabilities.push_back(capability);
}

void Module::DeclareExtension(std::string_view name) {
  if (std::ranges::count(extensions, name) == 0) extensions.emplace_back(name);
}

bool Module::MentionsAny(std::initializer_list<spv::Op> ops) const {
  return std::ranges::any_of(ops, [this](spv::Op op) { return Mentions(op); });
}

template <typename T>
T* Module::NewNode(spv::Op op, Inst* type, Operands operands) {
  if (inst_count_ >= instruction_limit) {
    throw FatalError(Code::kLimit, "the module grows past the output growth limit of " +
                                       std::to_string(instruction_limit) + " instructions");
  }
  Arena& arena = std::is_same_v<T, Block> ? block_arena_ : arena_;
  T* inst = arena.New<T>();
  inst->index_ = inst_count_++;
  inst->type_ = type;
  Rewrite(inst, op, operands);
  return inst;
}

Inst* Module::NewInst(spv::Op op, Inst* type, Operands operands) { return NewNode<Inst>(op, type, operands); }

Block* Module::NewBlock() { return NewNode<Block>(spv::OpLabel, nullptr, {}); }

Function* Module::NewFunction(Inst* result_type, std::span<Inst* const> parameter_types, std::string_view name) {
  auto* function = NewNode<Function>(spv::OpFunction, result_type, {Lit(spv::FunctionControlMaskNone)});
  function->parameters_ = arena_.Copy(parameter_types);
  for (Inst*& parameter : function->parameters_) parameter = NewParameter(function, parameter);
  if (!name.empty()) SetName(function, name);
  functions.push_back(function);
  return function;
}

Inst* Module::NewVariable(spv::StorageClass storage, Inst* pointee, Inst* initializer) {
  Inst* variable = NewInst(spv::OpVariable, PointerType(storage, pointee), {Lit(storage)});
  if (initializer) AppendOperands(variable, {initializer});
  variables.push_back(variable);
  return variable;
}

Inst* Module::NewParameter(Function* function, Inst* type) {
  Inst* parameter = NewInst(spv::OpFunctionParameter, type);
  parameter->parent_ = function;
  return parameter;
}

void Module::SetParameters(Function* function, std::span<Inst* const> parameters) {
  function->parameters_ = arena_.Copy(parameters);
  for (Inst* parameter : parameters) parameter->parent_ = function;
}

void Module::Rewrite(Inst* inst, spv::Op op, Operands operands) {
  inst->op_ = op;
  mentioned_[op % mentioned_.size()] = true;
  if (operands.size() <= inst->size_) {
    // Front to back, since `operands` may be a tail of the instruction's own.
    for (size_t i = 0; i < operands.size(); ++i) inst->operands_[i] = operands[i];
  } else {
    inst->operands_ = arena_.Copy<Operand>(operands).data();
  }
  inst->size_ = static_cast<uint32_t>(operands.size());
}

void Module::AppendOperands(Inst* inst, Operands operands) {
  std::vector<Operand> all(inst->operands().begin(), inst->operands().end());
  all.insert(all.end(), operands.begin(), operands.end());
  Rewrite(inst, inst->op(), all);
}

void Module::SetName(Inst* inst, std::string_view name) {
  Attributes attributes = AttributesOf(inst);
  attributes.name = name;
  inst->set_attributes(NewAttributes(attributes));
}

void Module::SetZombie(Inst* inst, std::string_view reason, LocationId location) {
  Attributes attributes = AttributesOf(inst);
  attributes.zombie = reason;
  attributes.zombie_location = location;
  inst->set_attributes(NewAttributes(attributes));
}

void Module::Decorate(Inst* inst, spv::Decoration kind, Operands operands) {
  Undecorate(inst, kind);
  Attributes attributes = AttributesOf(inst);
  std::vector<Decoration> decorations(attributes.decorations.begin(), attributes.decorations.end());
  decorations.push_back(NewDecoration(kind, operands));
  attributes.decorations = decorations;
  inst->set_attributes(NewAttributes(attributes));
}

void Module::Undecorate(Inst* inst, spv::Decoration kind) {
  if (!inst->Has(kind)) return;
  Attributes attributes = AttributesOf(inst);
  std::vector<Decoration> decorations(attributes.decorations.begin(), attributes.decorations.end());
  std::erase_if(decorations, [kind](const Decoration& each) { return each.kind == kind && each.member == kNoMember; });
  attributes.decorations = decorations;
  inst->set_attributes(NewAttributes(attributes));
}

Decoration Module::NewDecoration(spv::Decoration kind, Operands operands, uint32_t member) {
  return {kind, member, arena_.Copy<Operand>(operands)};
}

const Attributes* Module::NewAttributes(const Attributes& attributes) {
  if (attributes.name.empty() && attributes.zombie.empty() && attributes.decorations.empty() &&
      attributes.declaration == 0 && attributes.size == 0) {
    return nullptr;
  }
  std::span<Decoration> decorations = arena_.Copy(attributes.decorations);
  if (decorations.size() > 1) {
    std::ranges::stable_sort(decorations, {},
                             [](const Decoration& each) { return std::tuple(each.member, each.kind); });
    const auto repeats = std::ranges::unique(decorations, [](const Decoration& a, const Decoration& b) {
      return a.member == b.member && a.kind == b.kind &&
             std::ranges::equal(a.operands, b.operands, {}, &Operand::key, &Operand::key);
    });
    decorations = decorations.first(decorations.size() - repeats.size());
  }
  mentions_zombies_ |= !attributes.zombie.empty();
  auto* copy = arena_.New<Attributes>();
  *copy = attributes;
  copy->name = CopyText(attributes.name);
  copy->zombie = CopyText(attributes.zombie);
  copy->decorations = decorations;
  return copy;
}

std::string_view Module::CopyText(std::string_view text) { return {arena_.Copy<char>(text).data(), text.size()}; }

LocationId Module::AddLocation(const Location& location) {
  if (locations_.back() != location) locations_.push_back(location);
  return static_cast<LocationId>(locations_.size() - 1);
}

void AppendString(std::vector<Operand>& operands, std::string_view text) {
  for (size_t start = 0; start <= text.size(); start += 4) {
    uint32_t word = 0;
    for (size_t i = start; i < start + 4 && i < text.size(); ++i) {
      word |= uint32_t{static_cast<uint8_t>(text[i])} << (8 * (i - start));
    }
    operands.emplace_back(Lit(word));
  }
}

std::string DecodeString(std::span<const Operand> operands) {
  std::string text;
  for (const Operand& operand : operands) {
    for (uint32_t shift = 0; shift < 32; shift += 8) {
      const auto byte = static_cast<char>(operand.literal() >> shift);
      if (byte == 0) return text;
      text.push_back(byte);
    }
  }
  return text;
}

}  // namespace spvlegal
