#include "passes/references/ray_queries.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/grammar/grammar.h"
#include "core/ir/builder.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"

namespace spvlegal {
namespace {

bool IsQuery(const Inst* type) { return Is(type, spv::OpTypeRayQueryKHR); }

class Indirection {
 public:
  explicit Indirection(PassContext& context) : context_(context), module_(context.module()), b_(module_) {}

  bool Run() {
    bool copies = false;
    module_.ForEachInst([&](Inst* inst) {
      if (inst->op() == spv::OpStore && IsQuery(StoreOp(inst).value()->type()) && IsConstant(StoreOp(inst).value()))
        return inst->Erase();
      copies |= holds_query_(inst->type());
    });
    if (!copies) return true;
    reference_ = module_.PointerType(spv::StorageClassFunction, module_.Intern(spv::OpTypeRayQueryKHR, nullptr));
    std::vector<Inst*> variables = module_.variables;
    for (Function* function : module_.functions) {
      Retype(function);
      for (Inst* parameter : function->parameters()) Retype(parameter);
      function->ForEachInst([&](Inst* inst) {
        if (inst->op() == spv::OpVariable) variables.push_back(inst);
        Visit(inst);
      });
    }
    for (Inst* variable : variables) {
      if (holds_query_(Pointee(variable->type()))) Allocate(variable);
    }
    return true;
  }

 private:
  void Retype(Inst* value) {
    if (IsQuery(value->type())) value->set_type(reference_);
    if (!holds_query_(value->type())) return;
    // What FlattenReferences made of a result with a resource in it.
    const Inst* type = value->type();
    if (IsStruct(type) && std::ranges::any_of(type->operands(), [](Operand each) { return IsReference(each.id()); })) {
      value->set_type(
          WithParts(module_, type, nullptr, [&](Inst* member) { return IsQuery(member) ? reference_ : member; }));
    }
    if (holds_query_(value->type())) {
      context_.Error(Code::kUnsupported, value, "an array or a struct that holds a ray query is copied whole");
    }
  }

  void Visit(Inst* inst) {
    Retype(inst);
    const bool uses_query =
        grammar::FindOp(inst->op()) && grammar::OpName(inst->op()).find("Query") != std::string_view::npos;
    for (Operand& operand : inst->operands()) {
      if (!operand.is_id()) continue;
      Inst* value = operand.id();
      if (IsQuery(value->type()) && IsConstant(value)) operand = module_.Undef(reference_);
      if (uses_query && IsPointer(value->type()) && IsQuery(Pointee(value->type()))) {
        operand = b_.Before(inst).Emit(spv::OpLoad, reference_, {value});
      }
    }
  }

  void Allocate(Inst* variable) {
    Inst* type = Pointee(variable->type());
    if (variable->parent()) {
      Inst* queries = b_.AtStart(variable->function()->entry()).Local(type);
      module_.SetName(queries, variable->name());
      Point(variable, queries);
      // So that it can become a value.
      if (IsQuery(type)) variable->set_type(module_.PointerType(spv::StorageClassFunction, reference_));
      return;
    }
    Inst* queries = module_.NewVariable(StorageOf(variable), type);
    module_.SetName(queries, variable->name());
    for (const EntryPoint& entry : module_.entry_points) {
      b_.AtStart(entry.function->entry());
      Point(variable, queries);
    }
  }

  void Point(Inst* places, Inst* queries) {
    const Inst* type = Pointee(places->type());
    if (IsQuery(type)) b_.Store(places, queries);
    for (uint32_t i = 0; i < PartCount(type).value_or(0); ++i) {
      if (!holds_query_(PartType(type, i))) continue;
      Inst* place = b_.AccessChain(places, {module_.U32(i)});
      Point(place, b_.AccessChain(queries, {module_.U32(i)}));
    }
  }

  PassContext& context_;
  Module& module_;
  Builder b_;
  TypeContains holds_query_{IsQuery};
  Inst* reference_ = nullptr;
};

}  // namespace

bool ReferToRayQueries(PassContext& context) {
  return context.module().Mentions(spv::OpTypeRayQueryKHR) && Indirection(context).Run();
}

}  // namespace spvlegal
