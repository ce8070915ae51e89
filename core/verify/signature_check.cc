// Reads the letters of core/verify/signatures.h.
#include <string>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/verify/type_checker.h"
#include "core/verify/violation.h"

namespace spvlegal::verify {
namespace {

bool IsNumber(const Inst* type) { return IsInt(type) || IsFloat(type); }

bool SameShape(Inst* a, Inst* b) {
  if (a == b) return true;
  if (!a || !b || Lanes(a) != Lanes(b)) return false;
  a = ScalarOf(a);
  b = ScalarOf(b);
  return a->op() == b->op() && (IsBool(a) || (IsNumber(a) && BitWidth(a) == BitWidth(b)));
}

bool Fits(char letter, Inst* type, Inst* result, Inst* previous) {
  switch (letter) {
    case '=': return SameShape(type, result);
    case '^': return SameShape(type, previous);
    case '~': return SameShape(type, result) || SameShape(type, ScalarOf(result));
    case 'e': return SameShape(type, ScalarOf(result));
    case 'i': return IsInt(type);
    case 'f': return IsFloat(type);
    case 'b': return IsBool(type);
    case 'n': return IsNumber(type);
    case 'I': return IsInt(ScalarOf(type)) && Lanes(type) == Lanes(result);
    case 'F': return IsFloat(ScalarOf(type)) && Lanes(type) == Lanes(result);
    case 'B': return IsBool(ScalarOf(type)) && Lanes(type) == Lanes(result);
    case 'N': return IsNumber(ScalarOf(type)) && Lanes(type) == Lanes(result);
    case 'J': return IsInt(ScalarOf(type));
    case 'G': return IsFloat(ScalarOf(type));
    case 'C': return IsBool(ScalarOf(type));
    case 'X': return IsNumber(ScalarOf(type));
    case 'K': return IsInt(type) || (IsInt(ScalarOf(type)) && Lanes(type) == Lanes(result));
    case 'p': return IsPointer(type);
    case 'm': return IsMatrix(type);
    case 'g': return Is(type, spv::OpTypeImage);
    case 'h': return Is(type, spv::OpTypeSampledImage);
    case 's': return Is(type, spv::OpTypeSampler);
    case '-': return !type || IsVoid(type);
    default: return IsDataType(type);
  }
}

std::string Wanted(char letter, Inst* result, const Inst* previous, bool is_operand) {
  const std::string lanes = is_operand ? ", as many as in " + TypeName(result) : "";
  switch (letter) {
    case '=':
    case '~': return TypeName(result);
    case '^': return TypeName(previous);
    case 'e': return TypeName(ScalarOf(result));
    case 'i': return "an integer";
    case 'f': return "a float";
    case 'b': return "a bool";
    case 'n': return "a number";
    case 'I':
    case 'K': return "made of integers" + lanes;
    case 'F': return "made of floats" + lanes;
    case 'B': return "made of bools" + lanes;
    case 'N': return "made of numbers" + lanes;
    case 'J': return "made of integers";
    case 'G': return "made of floats";
    case 'C': return "made of bools";
    case 'X': return "made of numbers";
    case 'p': return "a pointer";
    case 'm': return "a matrix";
    case 'g': return "an image";
    case 'h': return "a sampled image";
    case 's': return "a sampler";
    case '-': return "void";
    default: return "data";
  }
}

}  // namespace

void CheckSignature(const char* signature, const Operation& operation, uint32_t first) {
  Inst* result = operation.type;
  if (!Fits(*signature, result, result, nullptr)) {
    FailType("the result", result, Wanted(*signature, result, nullptr, false));
  }
  Inst* previous = nullptr;
  uint32_t position = first;
  for (++signature; *signature != 0 && *signature != '.'; ++signature, ++position) {
    Require(position < operation.size(), "it has too few operands");
    Require(operation.operands[position].is_id() == (*signature != 'l'), "it has the wrong number of operands");
    if (*signature == 'l') continue;
    Inst* type = operation.TypeOf(position);
    if ((*signature != '=' || type != result) && !Fits(*signature, type, result, previous)) {
      FailType("operand " + std::to_string(position - first + 1), type, Wanted(*signature, result, previous, true));
    }
    previous = type;
  }
  Require(*signature == '.' || position == operation.size(), "it has too many operands");
  if (operation.op == spv::OpExtInst) return;
  for (const Operand& operand : operation.operands.subspan(position)) {
    Inst* type = operand.is_id() ? InnermostElement(operand.id()->type()) : nullptr;
    if (type && !IsNumber(ScalarOf(type))) FailType("an optional operand", type, "made of numbers");
  }
}

}  // namespace spvlegal::verify
