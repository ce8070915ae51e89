#include "passes/finish/constant_text.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// How far a pointer is followed. It also bounds the recursion.
constexpr uint32_t kSteps = 256;

// Rust wraps the bytes in structs. Returns false once the text has ended.
bool AppendBytes(const Inst* constant, std::string& text, uint32_t& budget) {
  if (budget == 0) return false;
  --budget;
  if (constant->op() == spv::OpConstantComposite) {
    return std::ranges::all_of(constant->operands(),
                               [&](Operand part) { return AppendBytes(part.id(), text, budget); });
  }
  const uint64_t byte = ConstantBits(constant).value_or(0);
  if (byte == 0 || byte > 0xFF) return false;
  text.push_back(static_cast<char>(byte));
  return true;
}

class Tracer {
 public:
  explicit Tracer(PassContext& context) : context_(context) {}

  std::string TextOf(const Inst* value) {
    if (++steps_ > kSteps) return "";
    const bool is_constant = value->op() == spv::OpSpecConstantOp;
    const uint32_t first = is_constant ? 1 : 0;
    switch (is_constant ? static_cast<spv::Op>(value->literal(0)) : value->op()) {
      case spv::OpString: return std::string(value->name());
      case spv::OpVariable: return value->size() > 1 ? TextIn(value->arg(1)) : "";
      case spv::OpFunctionParameter: return TextOfArguments(value);
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpGenericCastToPtr:
      case spv::OpPtrCastToGeneric: return TextOf(value->arg(first));
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpInBoundsPtrAccessChain:
      case spv::OpPtrAccessChain: {
        // Into text, only the last index can be other than zero.
        const std::string text = TextOf(value->arg(first));
        const uint64_t skipped = ConstantBits(value->arg(value->size() - 1)).value_or(0);
        return skipped < text.size() ? text.substr(skipped) : "";
      }
      default: return "";
    }
  }

 private:
  static std::string TextIn(const Inst* initializer) {
    std::string text;
    uint32_t budget = limits::kValueParts;
    AppendBytes(initializer, text, budget);
    return text;
  }

  std::string TextOfArguments(const Inst* parameter) {
    const std::span<Inst* const> parameters = parameter->function()->parameters();
    const auto position = static_cast<uint32_t>(std::ranges::find(parameters, parameter) - parameters.begin());
    std::string common;
    for (const Inst* call : context_.call_graph().CallsTo(parameter->function())) {
      const std::string text = TextOf(call->arg(position + 1));
      if (text.empty() || (!common.empty() && text != common)) return "";
      common = text;
    }
    return common;
  }

  PassContext& context_;
  uint32_t steps_ = 0;
};

}  // namespace

std::string ConstantText(PassContext& context, const Inst* value) { return Tracer(context).TextOf(value); }

}  // namespace spvlegal
