#include "passes/import/fit_uses.h"

#include <vector>

#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "passes/import/converter.h"

namespace spvlegal {
namespace {

// The pointer stage takes an access at another type for a reinterpretation of bytes. An importer means the same members
// as the exporter, wherever they lie, so its accesses get the definition's types.
class AccessFitter {
 public:
  AccessFitter(PassContext& context, TypeMatcher& matcher)
      : context_(context), matcher_(matcher), b_(context.module()) {}

  // Before `variable` is replaced.
  void Note(Inst* variable, const Inst* definition) {
    std::vector<std::pair<Inst*, Inst*>> work = {{variable, Pointee(definition->type())}};
    while (!work.empty()) {
      const auto [pointer, actual] = work.back();
      work.pop_back();
      Inst* declared = Pointee(pointer->type());
      if (declared == actual || !IsAggregate(actual) || views_.Get(pointer).actual) continue;
      views_[pointer] = {declared, actual};
      for (Inst* chain : context_.uses()[pointer]) {
        if (!IsAccessChain(chain->op()) || chain->arg(0) != pointer) continue;
        if (PartAt(declared, chain) == Pointee(chain->type())) work.emplace_back(chain, PartAt(actual, chain));
      }
      pointer->set_type(b_.module().PointerType(StorageOf(pointer->type()), actual));
    }
  }

  // Before any noted variable is replaced.
  void Fit(Inst* inst) {
    if (inst->op() == spv::OpCopyMemory && (views_.Get(inst->arg(0)).actual || views_.Get(inst->arg(1)).actual)) {
      Inst* target = Pointee(inst->arg(0)->type());
      Inst* source = Pointee(inst->arg(1)->type());
      if (!matcher_.Match(target, source)) return;
      Inst* value = converter_.Convert(b_, target, b_.Before(inst).Load(inst->arg(1)));
      b_.module().Rewrite(inst, spv::OpStore, {inst->arg(0), value});
      return;
    }
    if (inst->op() != spv::OpLoad && inst->op() != spv::OpStore) return;
    const View view = views_.Get(inst->arg(0));
    // Arrays may differ in length.
    if (!view.actual || !matcher_.Match(view.declared, view.actual)) return;
    if (inst->op() == spv::OpStore) {
      if (!matcher_.Match(inst->arg(1)->type(), view.actual)) return;
      inst->set_operand(1, converter_.Convert(b_.Before(inst), view.actual, inst->arg(1)));
    } else if (matcher_.Match(inst->type(), view.actual)) {
      Inst* load = b_.Before(inst).Emit(spv::OpLoad, view.actual, inst->operands());
      b_.Replace(inst, converter_.Convert(b_, inst->type(), load));
    }
  }

 private:
  // What a pointer leads to, for the importer and for the exporter.
  struct View {
    Inst* declared = nullptr;
    Inst* actual = nullptr;
  };

  // Null if the chain does not follow the type.
  static Inst* PartAt(Inst* type, const Inst* chain) {
    for (uint32_t i = 1; i < chain->size(); ++i) {
      const uint64_t index = ConstantBits(chain->arg(i)).value_or(0);
      if (!IsComposite(type) || (IsStruct(type) && index >= type->size())) return nullptr;
      type = PartType(type, index);
    }
    return type;
  }

  PassContext& context_;
  TypeMatcher& matcher_;
  Builder b_;
  Converter converter_;
  InstMap<View> views_;
};

void FitCall(Builder& b, Converter& converter, Inst* call) {
  const Function* callee = Callee(call);
  for (uint32_t i = 1; i < call->size(); ++i) {
    call->set_operand(i, converter.Convert(b.Before(call), callee->parameters()[i - 1]->type(), call->arg(i)));
  }
  if (call->type() == callee->type()) return;
  Inst* result = b.Before(call).Emit(spv::OpFunctionCall, callee->type(), call->operands());
  b.Replace(call, converter.Convert(b, call->type(), result));
}

}  // namespace

void FitAccesses(PassContext& context, TypeMatcher& matcher, std::span<const std::pair<Inst*, Inst*>> resolved) {
  // A kernel's memory is bytes, as in C.
  if (context.module().from_kernel || resolved.empty()) return;
  AccessFitter fitter(context, matcher);
  for (const auto& [use, definition] : resolved) fitter.Note(use, definition);
  context.module().ForEachInst([&](Inst* inst) { fitter.Fit(inst); });
}

void FitCalls(Module& module) {
  Builder b(module);
  Converter converter;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpFunctionCall) FitCall(b, converter, inst);
  });
}

}  // namespace spvlegal
