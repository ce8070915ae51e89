#include "passes/kernel/library/library_call.h"

#include <optional>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

bool TypeFits(Inst* type, char letter, const Inst* result) {
  switch (letter) {
    case 'v': return IsVoid(type);
    case 'i': return IsInt(type);
    case 'b': return IsInt(type) || IsBool(type);
    case 'n': return IsInt(ScalarOf(type)) || IsFloat(ScalarOf(type));
    case '=': return type == result;
    case 'p': return IsPointer(type);
    case 'm': return Is(type, spv::OpTypeImage);
    case 's': return Is(type, spv::OpTypeSampler);
    case 'e': return Is(type, spv::OpTypeEvent);
    default: return true;
  }
}

}  // namespace

bool LibraryCall::Fits(std::string_view signature) const {
  if (!TypeFits(type(), signature.front(), type())) return false;
  uint32_t position = 0;
  bool is_optional = false;
  for (const char letter : signature.substr(1)) {
    if (letter == '|') {
      is_optional = true;
    } else if (position == count()) {
      return is_optional;
    } else if (!TypeFits(arg(position++)->type(), letter, type())) {
      return false;
    }
  }
  return position == count();
}

Inst* LibraryCall::Truth(uint32_t position) const {
  Inst* value = arg(position);
  return IsBool(value->type()) ? value : builder.Compare(spv::OpINotEqual, value, module.Null(value->type()));
}

Inst* LibraryCall::FromTruth(Inst* condition) const {
  if (IsBool(type())) return condition;
  return builder.Select(condition, module.Int(type(), IsVector(type()) ? ~uint64_t{0} : 1), module.Int(type(), 0));
}

Inst* LibraryCall::Scope(uint32_t position) const {
  switch (position < count() ? ConstantBits(arg(position)).value_or(2) : 2) {
    case 0: return module.U32(spv::ScopeInvocation);
    case 1: return module.U32(spv::ScopeWorkgroup);
    case 4: return module.U32(spv::ScopeSubgroup);
    default: return module.U32(spv::ScopeDevice);
  }
}

uint32_t LibraryCall::Ordering(uint32_t position) const {
  switch (position < count() ? ConstantBits(arg(position)).value_or(5) : 5) {
    case 0: return spv::MemorySemanticsMaskNone;
    case 2: return spv::MemorySemanticsAcquireMask;
    case 3: return spv::MemorySemanticsReleaseMask;
    case 4: return spv::MemorySemanticsAcquireReleaseMask;
    default: return spv::MemorySemanticsSequentiallyConsistentMask;
  }
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool TakeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::optional<spv::FPRoundingMode> TakeRounding(std::string_view& name) {
  if (TakeSuffix(name, "_rte")) return spv::FPRoundingModeRTE;
  if (TakeSuffix(name, "_rtz")) return spv::FPRoundingModeRTZ;
  if (TakeSuffix(name, "_rtp")) return spv::FPRoundingModeRTP;
  if (TakeSuffix(name, "_rtn")) return spv::FPRoundingModeRTN;
  return std::nullopt;
}

}  // namespace spvlegal
