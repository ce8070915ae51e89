#include "passes/layout/address_constants.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"

namespace spvlegal {
namespace {

// What OpSpecConstantOp can do to numbers only in a kernel.
bool IsKernelOperation(const Inst* constant) {
  if (constant->op() != spv::OpSpecConstantOp) return false;
  switch (ConstantOp(constant).op()) {
    case spv::OpConvertFToU:
    case spv::OpConvertFToS:
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
    case spv::OpBitcast:
    case spv::OpFNegate:
    case spv::OpFAdd:
    case spv::OpFSub:
    case spv::OpFMul:
    case spv::OpFDiv:
    case spv::OpFRem:
    case spv::OpFMod: return true;
    default: return false;
  }
}

class Expander {
 public:
  explicit Expander(PassContext& context) : context_(context), module_(context.module()), builder_(module_) {}

  bool Run() {
    bool found = false;
    // Operands come before their users, so one sweep settles every constant.
    for (Inst* global : module_.interned()) {
      if (!IsConstant(global)) continue;
      holds_address_[global] = std::ranges::any_of(global->operands(), [&](Operand operand) {
        const bool computes = global->op() == spv::OpSpecConstantOp;
        return operand.is_id() && (HoldsAddress(operand.id()) || (computes && IsLogicalPointer(global->type())));
      });
      // Like an address, it has to be computed at run time.
      if (module_.from_kernel && IsKernelOperation(global)) holds_address_[global] = true;
      found |= holds_address_.Get(global);
    }
    found |= std::ranges::any_of(module_.variables, [&](const Inst* variable) { return NeedsStores(variable); });
    const auto is_stored = [&](const Inst* local) {
      return NeedsStores(local) || holds_reference_(Pointee(local->type()));
    };
    for (const Function* function : module_.functions) found |= InitializeLocalsByStores(module_, *function, is_stored);
    if (!found) return false;

    FillGlobals();
    module_.ForEachInst([&](Inst* inst) { ExpandOperands(inst); });
    return true;
  }

 private:
  bool HoldsAddress(const Inst* value) const {
    return (value->op() == spv::OpVariable && !value->parent()) || holds_address_.Get(value);
  }

  // Specialization constants too, since a variable that gets a new type cannot keep them in its initializer.
  bool NeedsStores(const Inst* variable) const {
    if (!VariableOp(variable).initializer()) return false;
    const Inst* initializer = VariableOp(variable).initializer();
    const spv::StorageClass storage = StorageOf(variable);
    // Tables end up in Private too. With a location, an initializer is only a default for the host's value.
    const bool is_private = storage == spv::StorageClassPrivate || storage == spv::StorageClassCrossWorkgroup ||
                            (storage == spv::StorageClassUniformConstant && !variable->Has(spv::DecorationLocation));
    return HoldsAddress(initializer) || (IsSpecConstant(initializer) && is_private);
  }

  void FillGlobals() {
    AtEachEntryStart(builder_, [&](const EntryPoint& entry) {
      for (Inst* variable : VariablesToFill(entry.function))
        StoreAddresses(variable, VariableOp(variable).initializer());
    });
    for (Inst* variable : module_.variables) {
      if (!NeedsStores(variable)) continue;
      if (IsSplit(VariableOp(variable).initializer())) {
        variable->set_operand(VariableOp::kInitializer, WithoutAddresses(VariableOp(variable).initializer()));
      } else {
        DropInitializer(variable);
      }
    }
  }

  std::vector<Inst*> VariablesToFill(Function* entry) {
    std::vector<Inst*> reached;
    std::unordered_set<const Inst*> seen;
    const auto reach_operands = [&](const Inst* user) {
      for (const Operand& operand : user->operands()) {
        if (operand.is_id() && HoldsAddress(operand.id()) && seen.insert(operand.id()).second) {
          reached.push_back(operand.id());
        }
      }
    };
    for (const Function* function : context_.call_graph().CallTree(entry)) function->ForEachInst(reach_operands);
    for (size_t done = 0; done < reached.size();) reach_operands(reached[done++]);
    std::erase_if(reached, [&](const Inst* each) { return each->op() != spv::OpVariable || !NeedsStores(each); });
    return reached;
  }

  bool IsLate(const Inst* constant) const { return HoldsAddress(constant) || IsSpecConstant(constant); }

  static bool IsSplit(const Inst* constant) {
    return IsAggregate(constant->type()) &&
           (constant->op() == spv::OpConstantComposite || constant->op() == spv::OpSpecConstantComposite);
  }

  void StoreAddresses(Inst* pointer, Inst* constant) {
    if (!IsSplit(constant)) return module_.Decorate(builder_.Store(pointer, constant), kInitializes);
    for (uint32_t i = 0; i < constant->size(); ++i) {
      if (IsLate(constant->arg(i))) StoreAddresses(builder_.AccessChain(pointer, {module_.U32(i)}), constant->arg(i));
    }
  }

  Inst* WithoutAddresses(Inst* constant) {
    if (!IsLate(constant)) return constant;
    if (!IsSplit(constant)) return module_.Null(constant->type());
    std::vector<Operand> parts;
    for (const Operand& part : constant->operands()) parts.emplace_back(WithoutAddresses(part.id()));
    return module_.Composite(constant->type(), parts);
  }

  void ExpandOperands(Inst* inst) {
    for (uint32_t i = 0; i < inst->size(); ++i) {
      if (!inst->operands()[i].is_id() || !holds_address_.Get(inst->arg(i))) continue;
      if (inst->op() == spv::OpPhi) {
        builder_.BeforeExit(AsBlock(inst->arg(i + 1)));
      } else if (inst->next()) {
        builder_.Before(inst);
      } else {
        builder_.BeforeExit(inst->block());
      }
      inst->set_operand(i, Expand(inst->arg(i)));
    }
  }

  // Operands first, each once.
  Inst* Expand(Inst* root) {
    std::unordered_map<const Inst*, Inst*> code;
    std::vector<Inst*> stack = {root};
    while (!stack.empty()) {
      Inst* constant = stack.back();
      std::vector<Operand> operands(constant->operands().begin(), constant->operands().end());
      for (Operand& operand : operands) {
        if (!operand.is_id() || !holds_address_.Get(operand.id())) continue;
        if (const auto found = code.find(operand.id()); found != code.end()) {
          operand = found->second;
        } else {
          stack.push_back(operand.id());
        }
      }
      if (stack.back() != constant) continue;
      stack.pop_back();
      const bool computes = constant->op() == spv::OpSpecConstantOp;
      const spv::Op op = computes ? ConstantOp(constant).op() : spv::OpCompositeConstruct;
      code[constant] = builder_.Emit(op, constant->type(), Operands(operands).subspan(computes ? 1 : 0));
    }
    return code[root];
  }

  PassContext& context_;
  Module& module_;
  Builder builder_;
  InstMap<bool> holds_address_;
  TypeContains holds_reference_{IsReference};
};

}  // namespace

bool ExpandAddressConstants(PassContext& context) { return Expander(context).Run(); }

}  // namespace spvlegal
