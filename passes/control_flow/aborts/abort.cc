#include "passes/control_flow/aborts/abort.h"

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/control_flow/aborts/escort.h"
#include "spirv/unified1/NonSemanticDebugPrintf.h"

namespace spvlegal {
namespace {

bool IsAbortSymbol(std::string_view symbol) {
  return symbol == "__spvlegal_abort" || symbol.starts_with("_Z16__spvlegal_abort") || symbol == "llvm.trap" ||
         symbol == "spirv.llvm_trap";
}

// Ends the block of `abort` directly after it.
void CutAfter(Builder& builder, Inst* abort) {
  if (abort->next()->op() == spv::OpUnreachable) return;
  builder.Before(abort->next()).Split();
  builder.Emit(spv::OpUnreachable, nullptr);
}

bool ReplaceAbortCalls(PassContext& context) {
  Module& module = context.module();
  Builder builder(module);
  std::vector<Inst*> aborts;
  for (const Function* function : module.functions) {
    if (!IsAbortFunction(function)) continue;
    for (Inst* call : context.call_graph().CallsTo(function)) {
      aborts.push_back(builder.Before(call).Emit(kOpAbort, nullptr, {module.String("")}));
      if (IsVoid(call->type())) {
        call->Erase();
      } else {
        call->ReplaceWith(module.Undef(call->type()));
      }
    }
  }
  // Last first, so that no instruction is moved twice.
  for (size_t i = aborts.size(); i-- > 0;) CutAfter(builder, aborts[i]);
  return !aborts.empty();
}

// Such a loop could only hang the device. It is how front ends without an abort write one.
bool ReplaceEmptyLoops(Module& module) {
  Builder builder(module);
  bool changed = false;
  for (const Function* function : module.functions) {
    for (const Block* block : function->blocks()) {
      Inst* only = block->first();
      if (only->op() != spv::OpBranch || BranchOp(only).target() != block) continue;
      builder.Before(only).Emit(kOpAbort, nullptr, {module.String("")});
      module.Rewrite(only, spv::OpUnreachable, {});
      changed = true;
    }
  }
  return changed;
}

std::vector<Inst*> AllAborts(const Module& module) {
  std::vector<Inst*> aborts;
  if (!module.Mentions(kOpAbort)) return aborts;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == kOpAbort) aborts.push_back(inst);
  });
  return aborts;
}

class AbortLowering {
 public:
  explicit AbortLowering(PassContext& context)
      : context_(context), module_(context.module()), calls_(context.call_graph()), builder_(module_) {}

  void Run(std::span<Inst* const> aborts) {
    for (const Inst* abort : aborts) NoteAborting(abort->function());
    // The list grows meanwhile.
    for (size_t done = 0; done < aborting_.size();) {
      for (const Inst* call : calls_.CallsTo(aborting_[done++])) NoteAborting(call->function());
    }
    Escort escort(context_, [this] { return Flag(); });
    for (Inst* abort : aborts) {
      CutAfter(builder_, abort);
      const Function* function = abort->function();
      builder_.Before(abort);
      if (!calls_.CallsTo(function).empty() || escort.HasBarriers(function)) builder_.Store(Flag(), module_.Bool(true));
      exits_.push_back(EmitReturn(function));
      abort->next()->Erase();
      abort->Erase();
    }
    for (const Function* caller : aborting_) {
      // Last first, so that no instruction is moved twice.
      const std::span<Inst* const> calls = calls_.CallsIn(caller);
      for (size_t i = calls.size(); i-- > 0;) {
        if (may_abort_.Get(Callee(calls[i]))) ReturnAfter(calls[i]);
      }
    }
    escort.Run(exits_);
  }

 private:
  void NoteAborting(Function* function) {
    if (!std::exchange(may_abort_[function], true)) aborting_.push_back(function);
  }

  Inst* Flag() {
    if (!flag_) {
      flag_ = module_.NewVariable(spv::StorageClassPrivate, module_.BoolType(), module_.Bool(false));
      module_.SetName(flag_, "aborted");
    }
    return flag_;
  }

  Inst* EmitReturn(const Function* function) {
    if (IsVoid(function->type())) return builder_.Emit(spv::OpReturn, nullptr);
    return builder_.Emit(spv::OpReturnValue, nullptr, {module_.Undef(function->type())});
  }

  void ReturnAfter(Inst* call) {
    Inst* next = call->next();
    if (next->op() == spv::OpReturn || next->op() == spv::OpReturnValue) return;
    builder_.Before(next).set_location(call->location());
    if (next->op() == spv::OpUnreachable) {
      exits_.push_back(EmitReturn(call->function()));
      next->Erase();
    } else {
      builder_.If(builder_.Load(Flag()), [&] { exits_.push_back(EmitReturn(call->function())); });
    }
  }

  PassContext& context_;
  Module& module_;
  const CallGraph& calls_;
  Builder builder_;
  Inst* flag_ = nullptr;
  InstMap<bool> may_abort_;
  std::vector<Function*> aborting_;
  std::vector<Inst*> exits_;
};

}  // namespace

bool IsAbortFunction(const Function* function) {
  if (function->entry()) return false;
  const std::optional<Linkage> linkage = LinkageOf(function);
  return IsAbortSymbol(function->name()) || (linkage && IsAbortSymbol(linkage->symbol));
}

bool FindAborts(PassContext& context) {
  const bool had_calls = ReplaceAbortCalls(context);
  return ReplaceEmptyLoops(context.module()) || had_calls;
}

bool LowerAbortMessages(PassContext& context) {
  Module& module = context.module();
  const AbortStrategy strategy = context.options().abort_strategy;
  const std::vector<Inst*> aborts = AllAborts(module);
  Builder builder(module);
  for (Inst* abort : aborts) {
    if (strategy == AbortStrategy::kDebugPrintf) {
      std::vector<Operand> operands = {module.InstructionSet("NonSemantic.DebugPrintf"),
                                       Lit(NonSemanticDebugPrintfDebugPrintf)};
      operands.insert(operands.end(), abort->operands().begin(), abort->operands().end());
      Operand& message = operands[ExtInstOp::kFirstArgument];
      if (message.id()->name().empty()) message = module.String("aborted");
      builder.Before(abort).Emit(spv::OpExtInst, module.VoidType(), operands);
    }
    abort->Truncate(1);
    if (strategy == AbortStrategy::kUnreachable) abort->Erase();
  }
  return !aborts.empty();
}

bool LowerAborts(PassContext& context) {
  const std::vector<Inst*> aborts = AllAborts(context.module());
  if (!aborts.empty()) AbortLowering(context).Run(aborts);
  return !aborts.empty();
}

}  // namespace spvlegal
