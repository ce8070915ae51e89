#include "passes/interface/stage_variables.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"
#include "passes/interface/first_use.h"

namespace spvlegal {
namespace {

bool IsTessellationLevel(const Inst* variable) {
  const uint32_t built_in = variable->DecorationValue(spv::DecorationBuiltIn).value_or(0);
  return built_in == spv::BuiltInTessLevelInner || built_in == spv::BuiltInTessLevelOuter;
}

class Fitter {
 public:
  explicit Fitter(PassContext& context) : context_(context), module_(context.module()) {}

  void Run() {
    for (const EntryPoint& entry : module_.entry_points) MergeBuiltIns(entry);
    if (any_retyped_) ForgetMerged();
    for (const EntryPoint& entry : module_.entry_points) {
      for (Inst* variable : entry.interface) {
        const bool is_input = StorageOf(variable) == spv::StorageClassInput;
        if (!is_input && StorageOf(variable) != spv::StorageClassOutput) continue;
        if (!IsBuiltIn(variable)) Retype(variable, Widened(Pointee(variable->type())));
        if (IsTessellationLevel(variable)) module_.Decorate(variable, spv::DecorationPatch);
        if (entry.model == spv::ExecutionModelFragment && is_input) MakeFlat(variable);
        if (entry.model == (is_input ? spv::ExecutionModelVertex : spv::ExecutionModelFragment)) {
          DropInterpolation(variable);
        }
      }
    }
    if (any_retyped_) RetypeAccesses(module_, is_retyped_);
  }

 private:
  void MergeBuiltIns(const EntryPoint& entry) {
    std::map<std::pair<spv::StorageClass, uint32_t>, Inst*> firsts;
    for (Inst* listed : entry.interface) {
      Inst* variable = listed->Current();
      const std::optional<uint32_t> built_in = variable->DecorationValue(spv::DecorationBuiltIn);
      if (!built_in) continue;
      Inst* first = firsts.try_emplace({StorageOf(variable), *built_in}, variable).first->second;
      if (first == variable) continue;
      if (AreConvertible(Pointee(first->type()), Pointee(variable->type()))) {
        Absorb(first, variable);
        any_retyped_ = is_retyped_[first] = true;
      } else {
        context_.Error(Code::kUnsupported, FirstUse(context_, entry, variable),
                       "`" + DisplayName(first) + "` and `" + DisplayName(variable) +
                           "` are the same built-in, but have different types");
      }
    }
  }

  // What either says of the built-in holds for both, but for a lower precision.
  void Absorb(Inst* first, Inst* other) {
    if (!other->Has(spv::DecorationRelaxedPrecision)) module_.Undecorate(first, spv::DecorationRelaxedPrecision);
    for (const Decoration& each : other->decorations()) {
      if (each.kind == spv::DecorationRelaxedPrecision || first->Has(each.kind)) continue;
      module_.Decorate(first, each.kind, each.operands);
    }
    if (!VariableOp(first).initializer() && VariableOp(other).initializer()) {
      module_.AppendOperands(first, {VariableOp(other).initializer()});
      // This converts the initializer.
      SetPointee(module_, first, Pointee(first->type()));
    }
    other->ReplaceWith(first);
  }

  void ForgetMerged() {
    std::erase_if(module_.variables, [](Inst* variable) { return variable->Current() != variable; });
    InstMap<const EntryPoint*> listed_by;
    for (EntryPoint& entry : module_.entry_points) {
      for (Inst*& variable : entry.interface) variable = variable->Current();
      std::erase_if(entry.interface, [&](Inst* each) { return std::exchange(listed_by[each], &entry) == &entry; });
    }
  }

  void Retype(Inst* variable, Inst* pointee) {
    if (pointee == Pointee(variable->type())) return;
    SetPointee(module_, variable, pointee);
    any_retyped_ = is_retyped_[variable] = true;
  }

  // Vulkan passes neither bools nor bytes between stages.
  Inst* Widened(Inst* type) {
    if (IsBool(ScalarOf(type))) return module_.VectorType(module_.U32Type(), Lanes(type));
    if (IsInt(ScalarOf(type)) && BitWidth(type) == 8) {
      return module_.VectorType(module_.IntType(32, IsSigned(ScalarOf(type))), Lanes(type));
    }
    if (!IsAggregate(type)) return type;
    if (Inst* known = widened_.Get(type)) return known;
    std::vector<Operand> operands(type->operands().begin(), type->operands().end());
    for (Operand& operand : operands) operand = Widened(operand.id());
    Inst* result = module_.Intern(type->op(), nullptr, operands, type->attributes());
    return widened_[type] = result;
  }

  bool CannotBeInterpolated(Inst* type) {
    type = InnermostElement(type);
    if (IsMatrix(type)) type = ElementType(type);
    if (!IsStruct(type)) return IsInt(ScalarOf(type)) || (IsFloat(ScalarOf(type)) && BitWidth(type) == 64);
    if (const std::optional<bool> known = is_discrete_.Get(type)) return *known;
    const bool any =
        std::ranges::any_of(type->operands(), [&](Operand each) { return CannotBeInterpolated(each.id()); });
    is_discrete_[type] = any;
    return any;
  }

  void MakeFlat(Inst* variable) {
    Inst* pointee = Pointee(variable->type());
    if (variable->Has(spv::DecorationFlat) || variable->Has(spv::DecorationPerVertexKHR)) return;
    if (!CannotBeInterpolated(pointee)) return;
    const Inst* element = InnermostElement(pointee);
    if (!IsStruct(element)) {
      DropInterpolation(variable);
      return module_.Decorate(variable, spv::DecorationFlat);
    }
    std::vector<Decoration> decorations(element->decorations().begin(), element->decorations().end());
    for (uint32_t i = 0; i < element->size(); ++i) {
      if (CannotBeInterpolated(element->arg(i))) decorations.push_back({spv::DecorationFlat, i, {}});
    }
    Inst* flat = module_.StructType(element->operands(), module_.NewAttributes({element->name(), {}, 0, decorations}));
    Retype(variable, WithElement(module_, pointee, flat));
  }

  void DropInterpolation(Inst* variable) {
    for (const spv::Decoration kind :
         {spv::DecorationFlat, spv::DecorationNoPerspective, spv::DecorationCentroid, spv::DecorationSample}) {
      module_.Undecorate(variable, kind);
    }
  }

  PassContext& context_;
  Module& module_;
  InstMap<bool> is_retyped_;
  InstMap<Inst*> widened_;
  InstMap<std::optional<bool>> is_discrete_;
  bool any_retyped_ = false;
};

}  // namespace

bool FitStageVariables(PassContext& context) {
  Fitter(context).Run();
  return true;
}

}  // namespace spvlegal
