#include "passes/import/mend.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/grammar/recent.h"
#include "core/ir/builder.h"
#include "core/ir/entry_wrapper.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"

namespace spvlegal {
namespace {

bool IsPlainUndef(const Inst* value) { return value->op() == spv::OpUndef && value->zombie().empty(); }

bool CanHaveMerge(const Inst* terminator, const Inst* merge) {
  return terminator->op() == spv::OpBranchConditional ||
         terminator->op() == (merge->op() == spv::OpLoopMerge ? spv::OpBranch : spv::OpSwitch);
}

class Mender {
 public:
  explicit Mender(Module& module) : module_(module) {}

  bool Run() {
    for (Inst* variable : module_.variables) DropUndefinedInitializer(variable);
    for (Function* function : module_.functions) {
      if (function->entry()) MendFunction(function);
    }
    for (EntryPoint& entry : module_.entry_points) {
      if (is_called_.Get(entry.function) && entry.model != spv::ExecutionModelKernel) Wrap(entry);
    }
    return changed_;
  }

 private:
  void MendFunction(Function* function) {
    has_phis_ = false;
    bool is_reentered = false;
    for (Block* block : function->blocks()) {
      block->ForEachSuccessor([&](const Block* successor) { is_reentered |= successor == function->entry(); });
    }
    if (is_reentered) {
      Block* old_entry = function->entry();
      function->Insert(module_.NewBlock(), old_entry);
      function->entry()->Insert(module_.NewInst(spv::OpBranch, nullptr, {old_entry}));
      changed_ = true;
    }
    for (Block* block : function->blocks()) MendBlock(block);
    if (has_phis_) MendPhis(function);
  }

  void MendBlock(Block* block) {
    Inst* merge = nullptr;
    for (Inst* inst : block->insts()) {
      switch (inst->op()) {
        case spv::OpVariable: MendVariable(inst); break;
        case spv::OpPhi:
          has_phis_ = true;
          if (block == block->function()->entry()) {
            Replace(inst, module_.Undef(inst->type()));
          } else if (inst->previous() && inst->previous()->op() != spv::OpPhi) {
            Move(inst, block, block->first());
          }
          break;
        case spv::OpSelectionMerge:
        case spv::OpLoopMerge:
          if (merge) Erase(merge);
          merge = inst;
          break;
        case spv::OpFunctionCall: is_called_[inst->arg(CallOp::kCallee)] = true; break;
        case spv::OpUConvert:
        case spv::OpSConvert:
        case spv::OpFConvert: MendConversion(inst); break;
        case spv::OpAny:
        case spv::OpAll:
          if (IsBool(SourceOf(inst)->type())) Replace(inst, SourceOf(inst));
          break;
        case spv::OpCopyObject: MendCopy(inst); break;
        case spv::OpCopyLogical:
          if (inst->type() == SourceOf(inst)->type() && inst->zombie().empty()) Replace(inst, SourceOf(inst));
          break;
        case spv::OpCopyMemorySized: UnmarkDestination(CopyOp(inst).target()); break;
        case spv::OpAssumeTrueKHR:
        case spv::OpLifetimeStart:
        case spv::OpLifetimeStop: Erase(inst); break;
        case spv::OpArithmeticFenceEXT:
        case spv::OpExpectKHR: Replace(inst, SourceOf(inst)); break;
        default:
          if (inst->op() == kOpAbort) {
            EndAfter(inst);
          } else if (inst->op() == recent::kOpFreezeKhr) {
            Replace(inst, IsPlainUndef(SourceOf(inst)) ? module_.Null(inst->type()) : SourceOf(inst));
          } else if (inst->op() == recent::kOpPoisonKhr) {
            Replace(inst, module_.Undef(inst->type()));
          }
      }
    }
    MendExit(block, merge);
  }

  void MendExit(Block* block, Inst* merge) {
    Inst* exit = block->terminator();
    if (exit->op() == spv::OpBranchConditional &&
        exit->arg(ConditionalOp::kIfTrue) == exit->arg(ConditionalOp::kIfFalse)) {
      module_.Rewrite(exit, spv::OpBranch, {exit->arg(ConditionalOp::kIfTrue)});
      changed_ = true;
    }
    if (exit->op() == spv::OpSwitch) MendCases(exit);
    if (!merge) return;
    if (!CanHaveMerge(exit, merge)) {
      Erase(merge);
    } else if (merge->next() != exit) {
      Move(merge, block, exit);
    }
  }

  // The bits above a narrow selector's are zeros, or copies of its sign.
  void MendCases(Inst* branch) {
    const Inst* type = SwitchOp(branch).selector()->type();
    const uint32_t width = BitWidth(type);
    for (uint32_t i = SwitchOp::kFirstCase; width < 32 && i < branch->size(); i += 2) {
      const uint64_t bits = branch->literal(i) & LowBits(width);
      const auto word = static_cast<uint32_t>(IsSigned(type) ? static_cast<uint64_t>(SignExtend(bits, width)) : bits);
      changed_ |= word != branch->literal(i);
      branch->set_operand(i, Lit(word));
    }
  }

  void DropUndefinedInitializer(Inst* variable) {
    if (!VariableOp(variable).initializer() || !IsPlainUndef(VariableOp(variable).initializer())) return;
    DropInitializer(variable);
    changed_ = true;
  }

  void MendVariable(Inst* variable) {
    DropUndefinedInitializer(variable);
    Block* entry = variable->function()->entry();
    const bool is_in_entry = variable->block() == entry;
    // In a loop, it is initialized on each turn.
    if (VariableOp(variable).initializer() && (!is_in_entry || VariableOp(variable).initializer()->parent())) {
      InitializeByStore(Builder(module_).After(variable), variable);
      changed_ = true;
    }
    if (!is_in_entry || (variable->previous() && variable->previous()->op() != spv::OpVariable)) {
      Move(variable, entry, entry->first());
    }
  }

  // clang converts even where the width stays, as in convert_uint() of an int.
  void MendConversion(Inst* conversion) {
    Inst* value = SourceOf(conversion);
    Inst* type = conversion->type();
    const bool keeps_width =
        IsInt(ScalarOf(type)) && IsInt(ScalarOf(value->type())) && BitWidth(type) == BitWidth(value->type());
    if ((keeps_width || type == value->type()) && conversion->zombie().empty())
      Replace(conversion, Builder(module_).Before(conversion).Bitcast(type, value));
  }

  // A copy with a decoration or a zombie mark says something of its own.
  void MendCopy(Inst* copy) {
    if (!copy->decorations().empty() || !copy->zombie().empty()) return;
    Replace(copy, Builder(module_).Before(copy).Reshape(copy->type(), SourceOf(copy)));
  }

  // The copy has no result, so rust-gpu marks its destination instead. We can translate the copy.
  void UnmarkDestination(Inst* pointer) {
    if (pointer->zombie().empty() || !pointer->parent() || pointer->op() == spv::OpConvertUToPtr) return;
    module_.SetZombie(pointer, {});
    changed_ = true;
  }

  void EndAfter(Inst* abort) {
    if (abort->next()->op() == spv::OpUnreachable) return;
    while (Inst* inst = abort->next()) {
      if (inst->type()) inst->ReplaceWith(module_.Undef(inst->type()));
      Erase(inst);
    }
    abort->block()->Insert(module_.NewInst(spv::OpUnreachable, nullptr));
  }

  void MendPhis(const Function* function) {
    uint32_t count = 0;
    for (Block* block : function->blocks()) block->set_number(count++);
    std::vector<std::vector<Block*>> predecessors(count);
    for (Block* block : function->blocks()) {
      block->ForEachSuccessor([&](const Block* successor) {
        std::vector<Block*>& known = predecessors[successor->number()];
        if (Is(successor->first(), spv::OpPhi) && (known.empty() || known.back() != block)) known.push_back(block);
      });
    }
    for (const Block* block : function->blocks()) {
      for (Inst* phi : block->insts()) {
        if (phi->op() != spv::OpPhi) break;
        MendPhi(phi, predecessors[block->number()]);
      }
    }
  }

  void MendPhi(Inst* phi, const std::vector<Block*>& predecessors) {
    if (predecessors.empty()) return Replace(phi, module_.Undef(phi->type()));
    for (const Block* predecessor : predecessors) awaited_by_[predecessor] = phi;
    operands_.clear();
    // Not PhiOp, since the input is still unchecked and may name something that is no block.
    for (uint32_t i = 0; i + 1 < phi->size(); i += 2) {
      if (std::exchange(awaited_by_[phi->arg(i + 1)], nullptr) != phi) continue;
      operands_.insert(operands_.end(), {phi->arg(i), phi->arg(i + 1)});
    }
    if (operands_.size() == phi->size() && phi->size() == 2 * predecessors.size()) return;
    for (const Block* predecessor : predecessors) {
      if (awaited_by_[predecessor] == phi) operands_.insert(operands_.end(), {module_.Undef(phi->type()), predecessor});
    }
    module_.Rewrite(phi, spv::OpPhi, operands_);
    changed_ = true;
  }

  void Wrap(EntryPoint& entry) {
    if (!entry.function->parameters().empty()) return;
    WrapEntryPoint(module_, entry);
    changed_ = true;
  }

  void Move(Inst* inst, Block* block, Inst* position) {
    block->Insert(inst, position);
    changed_ = true;
  }

  void Erase(Inst* inst) {
    inst->Erase();
    changed_ = true;
  }

  void Replace(Inst* inst, Inst* value) {
    inst->ReplaceWith(value);
    changed_ = true;
  }

  Module& module_;
  InstMap<bool> is_called_;
  InstMap<const Inst*> awaited_by_;  // For a block: the phi that has yet to list it.
  std::vector<Operand> operands_;
  bool has_phis_ = false;
  bool changed_ = false;
};

}  // namespace

bool Mend(PassContext& context) { return Mender(context.module()).Run(); }

}  // namespace spvlegal
