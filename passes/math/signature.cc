#include "passes/math/signature.h"

#include <string>

#include "core/grammar/grammar.h"
#include "core/ir/views.h"

namespace spvlegal::math {
namespace {

constexpr uint32_t kFirstArgument = 2;

bool IsOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }
bool HasLanes(char letter) { return IsOneOf(letter, "fianhm"); }

// The width and the lanes that the types of one instruction share.
class Matcher {
 public:
  bool Match(char letter, Inst* type) {
    if (!type) return false;
    if (letter == '-') return IsVoid(type);
    if (letter == 'p') return IsPointer(type);
    Inst* scalar = ScalarOf(type);
    // A second operand of a float type names an encoding other than IEEE's.
    const bool is_float = IsFloat(scalar) && scalar->size() == 1 && BitWidth(scalar) >= 16;
    if ((!is_float && !IsInt(scalar)) || (BitWidth(scalar) > 64 && (is_float || letter != 'i'))) return false;
    if (!kind_) kind_ = scalar;
    if (IsOneOf(letter, "av") ? is_float != IsFloat(kind_) : is_float != IsOneOf(letter, "fs")) return false;
    if (IsOneOf(letter, "so") && IsVector(type)) return false;
    if (HasLanes(letter) && !Agree(lanes_, Lanes(type)) && IsVector(type)) return false;
    return IsOneOf(letter, "nmo") || Agree(width_, BitWidth(scalar) * (letter == 'h' ? 2 : 1));
  }

  uint32_t lanes() const { return lanes_; }

 private:
  static bool Agree(uint32_t& known, uint32_t value) {
    if (known == 0) known = value;
    return known == value;
  }

  const Inst* kind_ = nullptr;
  uint32_t width_ = 0;
  uint32_t lanes_ = 0;
};

bool Matches(Matcher& matcher, const Inst* inst, std::string_view signature) {
  if (inst->size() != kFirstArgument + signature.size() - 1 || !matcher.Match(signature[0], inst->type())) return false;
  uint32_t position = kFirstArgument;
  for (const char letter : signature.substr(1)) {
    const Operand operand = inst->operands()[position++];
    if (operand.is_id() == (letter == '#')) return false;
    if (operand.is_id() && (Is(operand.id(), spv::OpFunction) || !matcher.Match(letter, operand.id()->type()))) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Inst*> OpenClInstructions(const Module& module) {
  std::vector<Inst*> found;
  if (const Inst* set = module.FindInstructionSet("OpenCL.std")) {
    module.ForEachInst([&](Inst* inst) {
      if (inst->op() == spv::OpExtInst && ExtInstOp(inst).set() == set) found.push_back(inst);
    });
  }
  return found;
}

std::optional<std::vector<Val>> ReadArguments(PassContext& context, Emitter& emitter, const Inst* inst,
                                              std::string_view signature) {
  Matcher matcher;
  if (!Matches(matcher, inst, signature)) {
    ReportIllTyped(context, inst);
    return std::nullopt;
  }
  std::vector<Val> arguments;
  for (uint32_t i = 1; i < signature.size() && signature[i] != '#'; ++i) {
    Val argument(emitter, inst->arg(kFirstArgument + i - 1));
    if (IsInt(ScalarOf(argument.type()))) {
      argument = ResizeInt(argument, signature[i] == 'n' ? 32 : argument.width(), true);
    }
    if (HasLanes(signature[i]) && argument.lanes() < matcher.lanes()) {
      argument = FromLanes(matcher.lanes(), [&](uint32_t) { return argument; });
    }
    arguments.push_back(argument);
  }
  return arguments;
}

void ReportIllTyped(PassContext& context, const Inst* inst) {
  context.Error(Code::kMalformed, inst,
                "OpenCL.std `" + std::string(grammar::OpenClInstructionName(ExtInstOp(inst).number())) +
                    "` is not defined for these operand and result types");
}

}  // namespace spvlegal::math
