// What SPIRV-Headers' grammar says about opcodes and operands. The tables are generated at build time and hold
// offsets rather than pointers, so loading the program relocates none of them.
#ifndef SPVLEGAL_CORE_GRAMMAR_GRAMMAR_H_
#define SPVLEGAL_CORE_GRAMMAR_GRAMMAR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/grammar/operand_kinds.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal::grammar {

// A run of entries in one of the generated tables.
struct Range {
  uint16_t first;
  uint16_t count;
};

enum class Quantifier : uint8_t { kOne, kOptional, kAny };
enum class Category : uint8_t { kId, kLiteral, kComposite, kValueEnum, kBitEnum };

enum class OpClass : uint8_t {
  kOther,
  kType,
  kConstant,
  kComputation,  // Arithmetic, bit, logical, conversion and composite instructions.
  kDerivative,
  kImage,
  kAtomic,
  kBarrier,
  kGroup,  // Group and non-uniform instructions.
};

struct OperandSpec {
  Kind kind;
  Quantifier quantifier;
};

inline constexpr uint32_t kNoVersion = 0xFFFFFFFF;

// An opcode or an enumerant.
struct Entry {
  uint32_t value;
  uint32_t name_offset;
  uint32_t first_version;  // kNoVersion if only an extension provides it.
  uint32_t last_version;   // kNoVersion if it is still there.
  Range operand_range;
  Range capability_range;
  Range extension_range;
  OpClass op_class;
  bool has_type;
  bool has_result;
  bool only_ids;  // Every operand is an id.

  std::string_view name() const;
  // Without the result type and the result.
  std::span<const OperandSpec> operands() const;
  // Any one of these enables the entry. For a capability: those that it implies.
  std::span<const spv::Capability> capabilities() const;
  uint32_t extension_count() const { return extension_range.count; }
  std::string_view extension(uint32_t index) const;
};

// Each returns null for a value that the grammar does not have.
const Entry* FindOp(uint32_t opcode);
const Entry* FindEnumerant(Kind kind, uint32_t value);
const Entry* FindEnumerant(Kind kind, std::string_view name);

Category CategoryOf(Kind kind);
std::string_view OpName(spv::Op op);
std::string_view EnumerantName(Kind kind, uint32_t value);
std::string_view OpenClInstructionName(uint32_t number);
std::span<const Entry> AllOps();
OpClass ClassOf(spv::Op op);

}  // namespace spvlegal::grammar

#endif  // SPVLEGAL_CORE_GRAMMAR_GRAMMAR_H_
