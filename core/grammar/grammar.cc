#include "core/grammar/grammar.h"

#include <algorithm>
#include <iterator>

namespace spvlegal::grammar {
namespace {

struct KindInfo {
  Category category;
  Range enumerants;
};

#include "core/grammar/tables.inc"

const Entry* FindByValue(std::span<const Entry> entries, uint32_t value) {
  const auto found = std::ranges::lower_bound(entries, value, {}, &Entry::value);
  return found != entries.end() && found->value == value ? &*found : nullptr;
}

std::span<const Entry> EnumerantsOf(Kind kind) {
  const Range range = kKinds[static_cast<size_t>(kind)].enumerants;
  return std::span(kEnumerants).subspan(range.first, range.count);
}

std::string_view NameOrUnknown(const Entry* entry) { return entry ? entry->name() : "unknown"; }

}  // namespace

std::string_view Entry::name() const { return &kNames[name_offset]; }

std::span<const OperandSpec> Entry::operands() const {
  return std::span(kOperands).subspan(operand_range.first, operand_range.count);
}

std::span<const spv::Capability> Entry::capabilities() const {
  return std::span(kCapabilities).subspan(capability_range.first, capability_range.count);
}

std::string_view Entry::extension(uint32_t index) const { return &kNames[kExtensions[extension_range.first + index]]; }

std::span<const Entry> AllOps() { return kOps; }

const Entry* FindOp(uint32_t opcode) {
  if (opcode >= std::size(kOpPositions) || kOpPositions[opcode] == 0) return nullptr;
  return &kOps[kOpPositions[opcode] - 1];
}

const Entry* FindEnumerant(Kind kind, uint32_t value) { return FindByValue(EnumerantsOf(kind), value); }

const Entry* FindEnumerant(Kind kind, std::string_view name) {
  const std::span<const Entry> entries = EnumerantsOf(kind);
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found != entries.end() ? &*found : nullptr;
}

Category CategoryOf(Kind kind) { return kKinds[static_cast<size_t>(kind)].category; }

std::string_view OpName(spv::Op op) { return NameOrUnknown(FindOp(op)); }

std::string_view EnumerantName(Kind kind, uint32_t value) { return NameOrUnknown(FindEnumerant(kind, value)); }

std::string_view OpenClInstructionName(uint32_t number) { return NameOrUnknown(FindByValue(kOpenClOps, number)); }

OpClass ClassOf(spv::Op op) {
  const Entry* entry = FindOp(op);
  return entry ? entry->op_class : OpClass::kOther;
}

}  // namespace spvlegal::grammar
