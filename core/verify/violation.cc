#include "core/verify/violation.h"

#include "core/grammar/grammar.h"
#include "core/ir/query.h"

namespace spvlegal::verify {
namespace {

// Pointers can form cycles, so only the outer levels are spelled.
std::string Spell(const Inst* type, int levels) {
  if (!type) return "none";
  if (levels == 0) return "...";
  const auto number = [type](uint32_t position) { return std::to_string(type->literal(position)); };
  const auto part = [type, levels](uint32_t position) { return Spell(type->arg(position), levels - 1); };
  switch (type->op()) {
    case spv::OpTypeVoid: return "void";
    case spv::OpTypeBool: return "bool";
    case spv::OpTypeInt: return (IsSigned(type) ? "i" : "u") + number(0);
    case spv::OpTypeFloat: return "f" + number(0);
    case spv::OpTypeVector: return "vec" + number(1) + "<" + part(0) + ">";
    case spv::OpTypeMatrix: return "mat" + number(1) + "<" + part(0) + ">";
    case spv::OpTypePointer: return (IsDeviceAddress(type) ? "*device " : "*") + part(1);
    case spv::OpTypeRuntimeArray: return "[" + part(0) + "]";
    case spv::OpTypeArray:
      return "[" + part(0) + "; " + (PartCount(type) ? std::to_string(*PartCount(type)) : "?") + "]";
    case spv::OpTypeStruct: return type->name().empty() ? "struct" : "struct " + std::string(type->name());
    default: return std::string(grammar::OpName(type->op()));
  }
}

}  // namespace

void Fail(const char* message) { throw Violation(message); }

void FailType(std::string_view what, const Inst* actual, std::string_view wanted) {
  throw Violation(std::string(what) + " has type " + TypeName(actual) + ", but must be " + std::string(wanted));
}

std::string TypeName(const Inst* type) { return "`" + Spell(type, 4) + "`"; }

}  // namespace spvlegal::verify
