#include "core/binary/id_table.h"

#include <algorithm>
#include <string>

#include "core/binary/ignored_hints.h"
#include "core/binary/markers.h"
#include "core/binary/rust_constants.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/marks.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

[[noreturn]] void RefuseNesting() {
  throw FatalError(Code::kLimit,
                   "a type or constant is past the nesting limit of " + std::to_string(limits::kNesting) + " levels");
}

bool IsSpecOp(spv::Op op) { return op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstantOp; }

// Attributes are part of a global's identity, and most types and constants have to be unique.
bool KeepsName(const RawInst& inst) { return !IsInternedOp(inst) || inst.op == spv::OpTypeStruct || IsSpecOp(inst.op); }

bool KeepsDecoration(const RawInst& inst, spv::Decoration kind) {
  if (KeepsName(inst)) return true;
  if (inst.op == spv::OpConstantComposite) return kind == spv::DecorationBuiltIn;
  return (kind == spv::DecorationArrayStride || kind == spv::DecorationArrayStrideIdEXT) &&
         (inst.op == spv::OpTypeArray || inst.op == spv::OpTypeRuntimeArray || inst.op == spv::OpTypePointer ||
          inst.op == spv::OpTypeUntypedPointerKHR);
}

// The operands of an extended instruction are ids, but for a few literals that end OpenCL.std's vector accesses.
bool EndsInLiteral(const WordStream& stream, const RawInst& inst) {
  if (inst.op != spv::OpExtInst || stream.Definition(inst[0]).Text(0) != "OpenCL.std") return false;
  const std::string_view name = grammar::OpenClInstructionName(inst[1]);
  return (name.starts_with("vload") && name.ends_with('n')) || (name.starts_with("vstore") && name.ends_with("_r"));
}

}  // namespace

IdTable::IdTable(const WordStream& stream, const Annotations& annotations, Module& module)
    : stream_(stream),
      annotations_(annotations),
      module_(module),
      slots_(WordStream::NewSparseTable<Slot>(stream.id_bound())) {}

void IdTable::NoteGlobal(const RawInst& inst) {
  if (inst.op == spv::OpTypeForwardPointer) {
    if (stream_.Definition(inst[0]).op == spv::OpTypePointer) slots_[inst[0]].is_forward_pointer = true;
  } else if (inst.op == spv::OpSpecConstantOp) {
    operations_.push_back(inst.offset);
  } else if (IsVariable(inst.op) && !IsSymbol(inst)) {
    slots_[inst.result].is_symbol = true;
  }
}

bool IdTable::IsSymbol(const RawInst& inst) const {
  return inst.op == spv::OpFunction ||
         (IsVariable(inst.op) && (inst[0] != spv::StorageClassFunction || slots_[inst.result].is_symbol));
}

RawInst IdTable::TakeRequest() {
  return requests_taken_ < requests_.size() ? stream_.Definition(requests_[requests_taken_++]) : RawInst();
}

Inst* IdTable::Make(uint32_t id, const RawInst& user) {
  const RawInst inst = stream_.Definition(id);
  if (inst.offset == 0) WordStream::Refuse(user, "it uses %" + std::to_string(id) + ", which is not defined");
  if (IsIgnoredHint(inst)) WordStream::Refuse(user, "it uses an aliasing hint as a value");
  Slot& slot = slots_[id];
  if (slot.in_progress) WordStream::Refuse(inst, "it is defined in terms of itself");
  if (++depth_ > 2 * limits::kNesting) RefuseNesting();
  slot.in_progress = true;
  if (inst.op == spv::OpSpecConstantOp && depth_ > limits::kNesting / 2) MakeOperationsBefore(inst);
  if (inst.op == spv::OpString) {
    slot.node = module_.String(inst.Text(0));
  } else if (inst.op == spv::OpExtInstImport) {
    slot.node = module_.InstructionSet(inst.Text(0));
  } else if (IsInternedOp(inst) && !slot.is_forward_pointer) {
    slot.node = MakeInterned(inst);
  } else {
    if (inst.op == spv::OpFunction) {
      slot.node = MakeFunction(inst);
    } else {
      slot.node = inst.op == spv::OpLabel ? module_.NewBlock() : module_.NewInst(inst.op, TypeOf(inst));
    }
    if (slot.is_forward_pointer) open_pointers_.push_back(id);
    if (IsSymbol(inst)) requests_.push_back(id);
    if (annotations_.Any(id)) {
      LocationId location = 0;
      slot.node->set_attributes(AttributesOf(inst, location));
      slot.node->set_location(location);
    }
  }
  if (depth_ == 1) CloseForwardPointers();
  --depth_;
  return slot.node;
}

// A chain of operations may be longer than the nesting limit. Taken in order, each finds its operands made.
void IdTable::MakeOperationsBefore(const RawInst& inst) {
  while (operations_made_ < operations_.size() && operations_[operations_made_] < inst.offset) {
    const RawInst operation = stream_.At(operations_[operations_made_++]);
    Get(operation.result, operation);
  }
}

// Waits until no struct is half made, since the pointer may lead back to it.
void IdTable::CloseForwardPointers() {
  while (!open_pointers_.empty()) {
    const RawInst inst = stream_.Definition(open_pointers_.back());
    open_pointers_.pop_back();
    std::vector<Operand> operands;
    DecodeInto(inst, 0, operands);
    module_.Rewrite(slots_[inst.result].node, inst.op, operands);
    module_.Adopt(slots_[inst.result].node);
  }
}

Inst* IdTable::TypeOf(const RawInst& inst) {
  if (!inst.grammar->has_type) return nullptr;
  Inst* type = Get(inst.type, inst);
  if (!IsType(type)) WordStream::Refuse(inst, "its result type is not a type");
  return type;
}

Inst* IdTable::MakeInterned(const RawInst& inst) {
  Inst* type = TypeOf(inst);
  std::vector<Operand> operands;
  DecodeInto(inst, 0, operands);
  uint32_t nesting = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_id()) nesting = std::max<uint32_t>(nesting, slots_[inst[i]].nesting + 1);
  }
  if (nesting > limits::kNesting && inst.op != spv::OpSpecConstantOp) RefuseNesting();
  slots_[inst.result].nesting = inst.op == spv::OpSpecConstantOp ? 0 : static_cast<uint16_t>(nesting);

  LocationId location = 0;
  const Attributes* attributes = AttributesOf(inst, location);
  if (inst.op == spv::OpConstant && !IsInt(type) && !IsFloat(type)) WordStream::Refuse(inst, "its type is no number");
  if (inst.op == spv::OpConstant && inst.operands.size() != (uint64_t{BitWidth(type)} + 31) / 32) {
    WordStream::Refuse(inst, "its literal does not have the width of its type");
  }
  if ((inst.op == spv::OpTypeInt || inst.op == spv::OpTypeFloat) && (inst[0] == 0 || inst[0] > 1024)) {
    WordStream::Refuse(inst, "its width is not between 1 and 1024 bits");
  }
  if (inst.op == spv::OpTypeUntypedPointerKHR) return UntypedPointerType(module_, operands, attributes);
  if (Inst* chain = inst.op == spv::OpSpecConstantOp ? TypeConstantChain(module_, type, operands) : nullptr)
    return chain;
  if (Inst* constant = type ? TranslateConstant(module_, inst.op, type, operands, attributes) : nullptr)
    return constant;
  if (!attributes && inst.op == spv::OpConstantNull) return module_.Null(type);
  // Producers disagree on the bits above a narrow literal.
  if (!attributes && inst.op == spv::OpConstant && inst.operands.size() == 1) return module_.Int(type, inst[0]);
  if (inst.op == spv::OpSpecConstant && (IsInt(type) || IsFloat(type)) && BitWidth(type) < 32) {
    operands[0] = module_.Int(type, inst[0])->operands()[0];
  }
  return module_.Intern(inst.op, type, operands, attributes);
}

Inst* IdTable::MakeFunction(const RawInst& inst) {
  if (const char* fault = walker_.Walk(*inst.grammar, inst.operands)) WordStream::Refuse(inst, fault);
  const Inst* signature = Get(inst[1], inst);
  if (signature->op() != spv::OpTypeFunction) WordStream::Refuse(inst, "its function type is not one");
  std::vector<Inst*> parameter_types;
  for (uint32_t i = 1; i < signature->size(); ++i) parameter_types.push_back(signature->arg(i));
  Function* function = module_.NewFunction(TypeOf(inst), parameter_types);
  function->set_operand(0, Lit(inst[0]));
  // The reader lists functions in the order of their definitions.
  module_.functions.pop_back();
  return function;
}

Inst* IdTable::Define(const RawInst& inst) {
  if (!inst.grammar->has_result) return module_.NewInst(inst.op, nullptr, Decode(inst));
  Inst* node = Get(inst.result, inst);
  if (!IsInternedOp(inst) && inst.op != spv::OpFunction) module_.Rewrite(node, inst.op, Decode(inst));
  return node;
}

std::vector<Inst*> IdTable::Nodes() const {
  std::vector<Inst*> nodes(stream_.id_bound());
  for (uint32_t id = 0; id < nodes.size(); ++id) nodes[id] = slots_[id].node;
  return nodes;
}

bool IdTable::ReadMarker(std::string_view text, std::string& zombie, LocationId& location) {
  if (const std::optional<LocationMarker> span = ParseLocationMarker(text)) {
    location =
        module_.AddLocation({module_.String(span->file), span->line, span->column, span->end_line, span->end_column});
    return true;
  }
  const std::optional<std::string> reason = ParseZombieMarker(text);
  if (reason && zombie.empty()) zombie = *reason;
  return reason || ParseSizeMarker(text);
}

const Attributes* IdTable::AttributesOf(const RawInst& inst, LocationId& location) {
  Attributes attributes;
  std::string zombie;
  std::vector<Decoration> decorations;
  std::vector<Operand> operands;
  annotations_.ForEach(inst.result, [&](const RawInst& note, uint32_t member_of_group) {
    if (note.op == spv::OpName) {
      if (KeepsName(inst)) attributes.name = note.Text(1);
      return;
    }
    const bool on_member = note.op == spv::OpMemberName || note.op == spv::OpMemberDecorate ||
                           note.op == spv::OpMemberDecorateString || note.op == spv::OpMemberDecorateIdEXT;
    const uint32_t member = on_member ? note[1] : member_of_group;
    const uint32_t first = on_member && note.op != spv::OpMemberName ? 3 : 2;
    if (note.op != spv::OpMemberName && note[first - 1] > spv::DecorationMax) {
      WordStream::Refuse(note, "an operand has a value that SPIR-V does not define");
    }
    const auto kind = note.op == spv::OpMemberName ? kMemberName : static_cast<spv::Decoration>(note[first - 1]);
    if (IsIgnoredDecoration(kind)) return;
    if (kind == spv::DecorationUserTypeGOOGLE && ReadMarker(note.Text(first), zombie, location)) return;
    const bool has_member = inst.op == spv::OpTypeStruct && member < inst.operands.size();
    if (!KeepsDecoration(inst, kind) || ((on_member || member != kNoMember) && !has_member)) return;
    DecodeInto(note, first, operands);
    decorations.push_back(module_.NewDecoration(kind, operands, member));
  });
  if (inst.op == spv::OpTypeStruct && numbers_structs_) {
    attributes.declaration = module_.inst_count() + 1;
    attributes.size = annotations_.StatedSize(inst.result).value_or(0);
  }
  if (inst.op != spv::OpUndef && ClassifyMark(zombie) == Mark::kExact) zombie.clear();
  // A self-referential type is marked only because logical addressing lacks it.
  if (!slots_[inst.result].is_forward_pointer) attributes.zombie = zombie;
  attributes.zombie_location = attributes.zombie.empty() ? 0 : location;
  attributes.decorations = decorations;
  return module_.NewAttributes(attributes);
}

Operands IdTable::Decode(const RawInst& inst, uint32_t first) {
  DecodeInto(inst, first, decoded_);
  return decoded_;
}

void IdTable::DecodeInto(const RawInst& inst, uint32_t first, std::vector<Operand>& operands) {
  // clang repeats the type of a null event as an operand.
  if (inst.op == spv::OpConstantNull && inst.operands.size() == 1 && inst[0] == inst.type) return operands.clear();
  uint32_t case_words = 1;
  if (inst.op == spv::OpSwitch) {
    const Inst* type = Get(inst[0], inst)->type();
    if (!IsInt(type)) WordStream::Refuse(inst, "its selector is not an integer");
    case_words = (BitWidth(type) + 31) / 32;
  }
  if (const char* fault = walker_.Walk(*inst.grammar, inst.operands, case_words)) WordStream::Refuse(inst, fault);
  if (const std::vector<uint32_t> words = WithoutAliasing(inst.operands, walker_.kinds());
      !words.empty() && !IsInternedOp(inst)) {
    RawInst plain = inst;
    plain.operands = words;
    return DecodeInto(plain, first, operands);
  }
  // Get can come back here and reuse the walker, so the ids are only marked at first.
  operands.clear();
  const Operand unresolved(nullptr);
  for (uint32_t i = first; i < inst.operands.size(); ++i) {
    operands.push_back(walker_.kinds()[i] == grammar::Kind::kIdRef ? unresolved : Lit(inst[i]));
  }
  if (EndsInLiteral(stream_, inst) && operands.size() > 2) operands.back() = Lit(inst.operands.back());
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_id()) operands[i] = Get(inst[first + i], inst);
  }
}

}  // namespace spvlegal
