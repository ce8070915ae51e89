#include "passes/zombies/zombies.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/ir/marks.h"
#include "core/ir/query.h"
#include "core/transform/constant_strings.h"

namespace spvlegal {
namespace {

bool HasPointerOperand(const Inst* inst) {
  return std::ranges::any_of(inst->operands(),
                             [](Operand each) { return each.is_id() && IsPointer(each.id()->type()); });
}

class Reporter {
 public:
  explicit Reporter(PassContext& context) : context_(context) {}

  bool Run() {
    for (Function* function : context_.module().functions) {
      function->ForEachInst([&](Inst* inst) { Visit(inst); });
      for (Inst* parameter : function->parameters()) Visit(parameter);
      Visit(function);
    }
    for (const Inst* variable : context_.module().variables) Reach(variable, variable);
    for (Inst* marker : found_markers_) marker->Erase();
    return !found_markers_.empty();
  }

 private:
  void Visit(Inst* inst) {
    if (inst->attributes()) Report(inst, inst);
    if (inst->type()) Reach(inst->type(), inst);
    for (const Operand& operand : inst->operands()) {
      if (operand.is_id() && !operand.id()->parent()) Reach(operand.id(), inst);
    }
    if (inst->op() != kOpDeferredError && inst->op() != kOpRefusedCall) return;
    found_markers_.push_back(inst);
    if (inst->op() == kOpRefusedCall) return;
    // An optimizer merges calls, and chooses among their texts.
    std::vector<std::string> texts;
    if (inst->size() != 0) texts = PossibleTexts(context_, inst->operands().front().id());
    if (texts.empty()) texts.emplace_back("this call to `__spvlegal_error` can be reached");
    for (std::string& text : texts) context_.Error(Code::kZombie, inst, std::move(text));
  }

  // A global is reported once, for its first use. A value without a place of its own is reported at each use.
  void Reach(const Inst* root, const Inst* user) {
    if (is_seen_.Get(root)) {
      if (!root->zombie().empty() && root->attributes()->zombie_location == 0 && !IsType(root)) Report(root, user);
      return;
    }
    for (std::vector<const Inst*> stack = {root}; !stack.empty();) {
      const Inst* global = stack.back();
      stack.pop_back();
      if (global->op() == spv::OpFunction || std::exchange(is_seen_[global], true)) continue;
      Report(global, user);
      if (global->type()) stack.push_back(global->type());
      for (const Operand& operand : global->operands()) {
        if (operand.is_id()) stack.push_back(operand.id());
      }
    }
  }

  void Report(const Inst* inst, const Inst* where) {
    if (inst->zombie().empty() || IsFaithful(inst) || IsStatic(inst)) return;
    context_.Error(Code::kZombie, where, std::string(inst->zombie()), inst->attributes()->zombie_location);
  }

  bool IsFaithful(const Inst* inst) {
    switch (inst->op()) {
      case spv::OpAccessChain:
      case spv::OpConvertPtrToU:
      case spv::OpConvertUToPtr:
      case spv::OpInBoundsAccessChain:
      case spv::OpInBoundsPtrAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpPtrDiff:
      case spv::OpPtrEqual:
      case spv::OpPtrNotEqual: return true;
      case spv::OpBitcast:
      case spv::OpConstantComposite:
      case spv::OpConstantNull:
      case spv::OpCopyObject:
      case spv::OpPhi:
      case spv::OpSelect:
      case spv::OpSpecConstantComposite:
      case spv::OpSpecConstantOp: return HoldsPointer(inst->type()) || HasPointerOperand(inst);
      default: return false;
    }
  }

  bool HoldsPointer(const Inst* type) {
    if (!IsAggregate(type)) return IsPointer(type);
    if (const std::optional<bool> known = holds_pointer_.Get(type)) return *known;
    const bool holds = std::ranges::any_of(type->operands(), [&](Operand part) { return HoldsPointer(part.id()); });
    holds_pointer_[type] = holds;
    return holds;
  }

  PassContext& context_;
  InstMap<bool> is_seen_;
  InstMap<std::optional<bool>> holds_pointer_;
  std::vector<Inst*> found_markers_;
};

}  // namespace

bool ReportZombies(PassContext& context) {
  const Module& module = context.module();
  return (module.MentionsZombies() || module.MentionsAny({kOpDeferredError, kOpRefusedCall})) &&
         Reporter(context).Run();
}

}  // namespace spvlegal
