#include "passes/zombies/constant_text.h"

#include <algorithm>
#include <set>
#include <utility>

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

  // `skipped` bytes at the start are not part of the text.
  void Follow(const Inst* value, uint64_t skipped) {
    if (++steps_ > kSteps) return;
    const bool is_constant = value->op() == spv::OpSpecConstantOp;
    const uint32_t first = is_constant ? 1 : 0;
    switch (is_constant ? static_cast<spv::Op>(value->literal(0)) : value->op()) {
      case spv::OpString: return Found(std::string(value->name()), skipped);
      case spv::OpVariable: return Found(value->size() > 1 ? TextIn(value->arg(1)) : "", skipped);
      case spv::OpFunctionParameter: return FollowArguments(value, skipped);
      case spv::OpSelect: Follow(value->arg(first + 1), skipped); return Follow(value->arg(first + 2), skipped);
      case spv::OpPhi:
        if (!phis_.insert(value->index()).second) return;
        for (uint32_t i = 0; i < value->size(); i += 2) Follow(value->arg(i), skipped);
        return;
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpGenericCastToPtr:
      case spv::OpPtrCastToGeneric: return Follow(value->arg(first), skipped);
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpInBoundsPtrAccessChain:
      case spv::OpPtrAccessChain:
        // Into text, only the last index can be other than zero.
        return Follow(value->arg(first), skipped + ConstantBits(value->arg(value->size() - 1)).value_or(0));
      default: return;
    }
  }

  std::vector<std::string> Take() { return std::move(texts_); }

 private:
  static std::string TextIn(const Inst* initializer) {
    std::string text;
    uint32_t budget = limits::kValueParts;
    AppendBytes(initializer, text, budget);
    return text;
  }

  void Found(const std::string& text, uint64_t skipped) {
    if (skipped < text.size()) texts_.push_back(text.substr(skipped));
  }

  void FollowArguments(const Inst* parameter, uint64_t skipped) {
    const std::span<Inst* const> parameters = parameter->function()->parameters();
    const auto position = static_cast<uint32_t>(std::ranges::find(parameters, parameter) - parameters.begin());
    for (const Inst* call : context_.call_graph().CallsTo(parameter->function())) {
      if (steps_ > kSteps) return;
      Follow(call->arg(position + 1), skipped);
    }
  }

  PassContext& context_;
  uint32_t steps_ = 0;
  std::set<uint32_t> phis_;
  std::vector<std::string> texts_;
};

}  // namespace

std::vector<std::string> ConstantTexts(PassContext& context, const Inst* value) {
  Tracer tracer(context);
  tracer.Follow(value, 0);
  return tracer.Take();
}

}  // namespace spvlegal
