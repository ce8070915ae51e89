#include "passes/control_flow/aborts/panics.h"

#include <algorithm>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/cfg.h"
#include "core/ir/builder.h"
#include "core/ir/effects.h"
#include "core/ir/marks.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

std::string_view MessageOf(const Inst* abort) { return abort->arg(0)->name(); }

// What code may write, in ascending order.
enum class Reach : uint8_t { kOwnLocals, kParameters, kAnything };

Reach ReachOfPointer(const Inst* pointer) {
  // Unreachable code may be a cycle.
  for (uint32_t depth = 0; depth < limits::kNesting && IsLogicalPointer(pointer->type()); ++depth) {
    const spv::Op op = pointer->op();
    if (op == spv::OpFunctionParameter) return Reach::kParameters;
    if (op == spv::OpVariable) {
      const bool is_own = pointer->parent() || (StorageOf(pointer) == spv::StorageClassPrivate && !IsStatic(pointer));
      return is_own ? Reach::kOwnLocals : Reach::kAnything;
    }
    if (op != spv::OpBitcast && !IsAccessChain(op) && !IsPtrAccessChain(op)) break;
    pointer = SourceOf(pointer);
  }
  return Reach::kAnything;
}

class Shortener {
 public:
  explicit Shortener(PassContext& context)
      : module_(context.module()),
        calls_(context.call_graph()),
        prints_(context.options().abort_strategy == AbortStrategy::kDebugPrintf) {}

  bool Run() {
    Summarize();
    for (const Function* function : module_.functions) {
      if (function->entry() && may_abort_.Get(function)) Shorten(*function);
    }
    return changed_;
  }

 private:
  // Starts from the best, so that functions that call each other can be quiet too.
  void Summarize() {
    std::vector<const Inst*> work;
    const auto note = [&](const Inst* inst) {
      const Function* function = inst->function();
      const Reach reach = std::max(reaches_.Get(function), ReachOf(inst));
      const bool may_abort = may_abort_.Get(function) || MayAbort(inst);
      if (reach == reaches_.Get(function) && may_abort == may_abort_.Get(function)) return;
      reaches_[function] = reach;
      may_abort_[function] = may_abort;
      std::ranges::copy(calls_.CallsTo(function), std::back_inserter(work));
    };
    module_.ForEachInst(note);
    while (!work.empty()) {
      const Inst* call = work.back();
      work.pop_back();
      note(call);
    }
  }

  bool MayAbort(const Inst* inst) const {
    return inst->op() == kOpAbort || (inst->op() == spv::OpFunctionCall && may_abort_.Get(Callee(inst)));
  }

  Reach ReachOf(const Inst* inst) const {
    if (inst->op() == kOpAbort) return prints_ && !MessageOf(inst).empty() ? Reach::kAnything : Reach::kOwnLocals;
    switch (inst->op()) {
      case spv::OpStore:
      case spv::OpCopyMemory:
      case spv::OpCopyMemorySized: return ReachOfPointer(AccessedPointer(inst));
      case spv::OpFunctionCall: return ReachOfCall(inst);
      case spv::OpBranch:
      case spv::OpBranchConditional:
      case spv::OpSwitch:
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge:
      case spv::OpReturn:
      case spv::OpReturnValue:
      case spv::OpUnreachable: return Reach::kOwnLocals;
      default: return HasEffects(inst) ? Reach::kAnything : Reach::kOwnLocals;
    }
  }

  Reach ReachOfCall(const Inst* call) const {
    const Reach inner = Callee(call)->entry() ? reaches_.Get(Callee(call)) : Reach::kAnything;
    if (inner != Reach::kParameters) return inner;
    Reach reach = Reach::kOwnLocals;
    for (const Operand& argument : CallOp(call).arguments()) {
      if (IsPointer(argument.id()->type())) reach = std::max(reach, ReachOfPointer(argument.id()));
    }
    return reach;
  }

  // Backwards from the aborts, to each block whose successors all became one.
  void Shorten(const Function& function) {
    const Cfg cfg(function);
    std::vector<uint32_t> open_exits(cfg.blocks.size());
    std::vector<uint32_t> work;
    for (uint32_t node = 0; node < cfg.blocks.size(); ++node) {
      open_exits[node] = static_cast<uint32_t>(cfg.successors[node].size());
      const Inst* exit = cfg.blocks[node]->terminator();
      const Inst* last = exit->previous();
      if (exit->op() == spv::OpUnreachable && last && MayAbort(last) && ReachOf(last) == Reach::kOwnLocals) {
        work.push_back(node);
      }
    }
    while (!work.empty()) {
      const uint32_t node = work.back();
      work.pop_back();
      if (!CutQuietEnd(cfg.blocks[node])) continue;
      for (const uint32_t source : cfg.predecessors[node]) {
        if (--open_exits[source] == 0) work.push_back(source);
      }
    }
  }

  // Returns whether nothing but the abort is left.
  bool CutQuietEnd(Block* block) {
    Inst* exit = block->terminator();
    const LocationId location = (exit->previous() ? exit->previous() : exit)->location();
    Inst* last = exit->previous();
    for (; last && last->op() != spv::OpVariable && ReachOf(last) == Reach::kOwnLocals; last = exit->previous()) {
      if (last->type()) {
        last->ReplaceWith(module_.Undef(last->type()));
      } else {
        last->Erase();
      }
    }
    module_.Rewrite(exit, spv::OpUnreachable, {});
    Builder(module_).Before(exit).Emit(kOpAbort, nullptr, {module_.String("")})->set_location(location);
    changed_ = true;
    return !last;
  }

  Module& module_;
  const CallGraph& calls_;
  bool prints_;
  InstMap<Reach> reaches_;
  InstMap<bool> may_abort_;
  bool changed_ = false;
};

}  // namespace

bool ShortenPanics(PassContext& context) {
  return context.module().from_rust_gpu && context.module().Mentions(kOpAbort) && Shortener(context).Run();
}

}  // namespace spvlegal
