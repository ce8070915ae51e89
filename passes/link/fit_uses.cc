#include "passes/link/fit_uses.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/analysis/layout_comparer.h"
#include "core/analysis/type_predicate.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/link/converter.h"

namespace spvlegal {
namespace {

// The pointer stage takes an access at another type for a reinterpretation of bytes. An importer means the same members
// as the exporter, wherever they lie, so its accesses get the definition's types.
class AccessFitter {
 public:
  AccessFitter(PassContext& context, TypeMatcher& matcher)
      : context_(context),
        matcher_(matcher),
        comparer_(context.layout()),
        b_(context.module()),
        converter_(context.layout()) {}

  // Before `variable` is replaced.
  void Note(Inst* variable, const Inst* definition) {
    Inst* defined = Pointee(definition->type());
    const uint8_t differences = comparer_.Differences({Pointee(variable->type())}, {defined});
    work_.emplace_back(variable, defined);
    while (!work_.empty()) {
      const auto [pointer, actual] = work_.back();
      work_.pop_back();
      Inst* declared = Pointee(pointer->type());
      if (declared == actual || views_.Get(pointer).actual) continue;
      views_[pointer] = {declared, actual, variable};
      const bool misleads = IsAggregate(actual) && Misleads(declared, actual);
      for (Inst* user : context_.uses()[pointer]) {
        if (!IsAccessChain(user->op()) && !(misleads && IsPtrAccessChain(user->op()))) {
          if (misleads) Follow(pointer, user);
        } else if (PartAt(declared, user) == Pointee(user->type())) {
          work_.emplace_back(user, PartAt(actual, user));
        }
      }
      // The stride that a pointer type states holds if both inputs agree on the layout.
      const Attributes* kept = (differences & LayoutComparer::kPlaces) == 0 ? pointer->type()->attributes() : nullptr;
      const spv::StorageClass storage = StorageOf(pointer->type());
      pointer->set_type(b_.module().Intern(spv::OpTypePointer, nullptr, {Lit(storage), actual}, kept));
    }
  }

  // After all variables are noted. A parameter, phi or select has one type for all the pointers that meet in it.
  void CheckMerge(const Inst* inst) {
    if (inst->op() == spv::OpFunctionCall) {
      for (uint32_t i = 1; i < inst->size(); ++i) CheckFlow(inst->arg(i), Callee(inst)->parameters()[i - 1], inst);
    } else if (inst->op() == spv::OpPhi || inst->op() == spv::OpSelect) {
      for (const Operand& operand : inst->operands()) CheckFlow(operand.id(), inst, inst);
    }
  }

  // Before any noted variable is replaced.
  void Fit(Inst* inst) {
    if (inst->op() == spv::OpCopyMemory &&
        (views_.Get(CopyOp(inst).target()).actual || views_.Get(CopyOp(inst).source()).actual)) {
      Inst* target = Pointee(CopyOp(inst).target()->type());
      Inst* source = Pointee(CopyOp(inst).source()->type());
      if (!matcher_.Match(target, source)) return;
      Inst* load = b_.Before(inst).Load(CopyOp(inst).source());
      return SplitCopy(b_.module(), inst, load, converter_.Convert(b_, target, load));
    }
    if (inst->op() != spv::OpLoad && inst->op() != spv::OpStore) return;
    const View view = views_.Get(AccessedPointer(inst));
    // Arrays may differ in length.
    if (!view.actual || !matcher_.Match(view.declared, view.actual)) return;
    if (inst->op() == spv::OpStore) {
      if (!matcher_.Match(StoreOp(inst).value()->type(), view.actual)) return;
      inst->set_operand(StoreOp::kValue, converter_.Convert(b_.Before(inst), view.actual, StoreOp(inst).value()));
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
    const Inst* variable = nullptr;
  };

  // Whether a pointer to `declared` would find other bytes. One to the same parts, with no layout, takes the memory's.
  bool Misleads(Inst* declared, Inst* actual) {
    const uint8_t found = comparer_.Differences({declared}, {actual});
    return (found & LayoutComparer::kPlaces) != 0 && ((found & LayoutComparer::kParts) != 0 || has_layout_(declared));
  }

  // Goes on to the values that `user` makes of a pointer whose type misleads.
  void Follow(const Inst* pointer, Inst* user) {
    const View view = views_.Get(pointer);
    const auto reach = [&](Inst* copy) {
      if (!IsLogicalPointer(copy->type())) return;
      Inst* pointee = Pointee(copy->type());
      if (matcher_.Match(pointee, view.declared) && Misleads(pointee, view.actual)) {
        work_.emplace_back(copy, view.actual);
      }
    };
    switch (user->op()) {
      case spv::OpFunctionCall:
        for (uint32_t i = 1; i < user->size(); ++i) {
          if (user->arg(i) == pointer) reach(Callee(user)->parameters()[i - 1]);
        }
        return;
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpGenericCastToPtr:
      case spv::OpPhi:
      case spv::OpPtrCastToGeneric:
      case spv::OpSelect: return reach(user);
      case spv::OpStore:
        if (StoreOp(user).value() == pointer) Refuse(user, view, "be stored");
        return;
      case spv::OpCompositeConstruct:
      case spv::OpCompositeInsert: return Refuse(user, view, "be stored");
      case spv::OpReturnValue: return Refuse(user, view, "be returned");
      default: return;
    }
  }

  void CheckFlow(const Inst* from, const Inst* to, const Inst* where) {
    const View view = views_.Get(to);
    if (!view.actual || !IsPointer(from->type()) || IsConstant(from)) return;
    if ((comparer_.Differences({Pointee(from->type())}, {view.actual}) & LayoutComparer::kPlaces) != 0) {
      Refuse(where, view, "meet one into memory of another layout");
    }
  }

  void Refuse(const Inst* where, const View& view, const std::string& what) {
    context_.Error(Code::kLinkConflict, where,
                   "`" + DisplayName(view.variable) +
                       "` has another layout than its definition, so a pointer into it cannot " + what);
  }

  // Null if the chain does not follow the type.
  static Inst* PartAt(Inst* type, const Inst* chain) {
    for (uint32_t i = IsPtrAccessChain(chain->op()) ? 2 : 1; i < chain->size(); ++i) {
      const uint64_t index = ConstantBits(chain->arg(i)).value_or(0);
      if (!IsComposite(type) || (IsStruct(type) && index >= type->size())) return nullptr;
      type = PartType(type, index);
    }
    return type;
  }

  PassContext& context_;
  TypeMatcher& matcher_;
  LayoutComparer comparer_;
  Builder b_;
  Converter converter_;
  TypeContains has_layout_{HasOwnLayout};
  InstMap<View> views_;
  std::vector<std::pair<Inst*, Inst*>> work_;  // Pointers, each with the type that it really leads to.
};

class CallFitter {
 public:
  explicit CallFitter(PassContext& context)
      : context_(context), b_(context.module()), comparer_(context.layout()), converter_(context.layout()) {}

  void Fit(Inst* call) {
    const Function* callee = Callee(call);
    b_.Before(call);
    for (uint32_t i = 1; i < call->size(); ++i) {
      call->set_operand(i, Pass(call, call->arg(i), callee->parameters()[i - 1]->type()));
    }
    if (call->type() == callee->type()) return;
    b_.Replace(call, Pass(call, b_.Emit(spv::OpFunctionCall, callee->type(), call->operands()), call->type()));
  }

 private:
  Inst* Pass(const Inst* call, Inst* value, Inst* type) {
    if (!context_.module().semantics.has_c_memory && PointsToOtherLayout(value->type(), type)) {
      context_.Error(Code::kLinkConflict, call,
                     "a pointer passes between this call and `" + DisplayName(Callee(call)) +
                         "`, whose inputs give what it points to different offsets or strides");
    }
    return converter_.Convert(b_, type, value);
  }

  // A receiver that states no layout takes the memory's.
  bool PointsToOtherLayout(Inst* given, Inst* wanted) {
    if (given == wanted || given->op() != wanted->op() || !seen_.insert(PairKey(given, wanted)).second) return false;
    if (IsPointer(wanted)) {
      const bool differs = (comparer_.Differences({Pointee(given)}, {Pointee(wanted)}) & LayoutComparer::kPlaces) != 0;
      return (differs && has_layout_(Pointee(wanted))) || PointsToOtherLayout(Pointee(given), Pointee(wanted));
    }
    const uint32_t parts = IsStruct(wanted) ? std::min(given->size(), wanted->size()) : IsArray(wanted) ? 1 : 0;
    for (uint32_t i = 0; i < parts; ++i) {
      if (PointsToOtherLayout(given->arg(i), wanted->arg(i))) return true;
    }
    return false;
  }

  PassContext& context_;
  Builder b_;
  LayoutComparer comparer_;
  Converter converter_;
  TypeContains has_layout_{HasOwnLayout};
  std::unordered_set<uint64_t> seen_;
};

}  // namespace

void FitAccesses(PassContext& context, TypeMatcher& matcher, std::span<const std::pair<Inst*, Inst*>> resolved) {
  // A kernel's memory is bytes, as in C.
  if (context.module().semantics.has_c_memory || resolved.empty()) return;
  AccessFitter fitter(context, matcher);
  for (const auto& [use, definition] : resolved) fitter.Note(use, definition);
  context.module().ForEachInst([&](Inst* inst) {
    fitter.CheckMerge(inst);
    fitter.Fit(inst);
  });
}

void FitCalls(PassContext& context) {
  CallFitter fitter(context);
  context.module().ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpFunctionCall) fitter.Fit(inst);
  });
}

}  // namespace spvlegal
