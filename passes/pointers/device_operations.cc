#include "passes/pointers/device_operations.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"
#include "passes/pointers/offset.h"

namespace spvlegal {
namespace {

class Lowerer {
 public:
  explicit Lowerer(PassContext& context) : module_(context.module()), layout_(context.layout()), b_(module_) {}

  bool Run() {
    module_.ForEachInst([this](Inst* inst) { changed_ |= Lower(inst); });
    if (!FindNulls()) return changed_;
    StoreGlobalInitializers();
    for (const Function* function : module_.functions) {
      if (function->entry()) ComputeNulls(*function);
    }
    return true;
  }

 private:
  Inst* Bits(Inst* address) { return b_.Emit(spv::OpConvertPtrToU, module_.IntType(64), {address}); }

  bool Lower(Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpConvertUToPtr) {
      if (!IsDeviceAddress(inst->type()) || BitWidth(SourceOf(inst)->type()) == 64) return false;
      inst->set_operand(kSourceOperand, b_.Before(inst).ResizeInt(module_.IntType(64), SourceOf(inst)));
      return true;
    }
    const bool takes_two = op == spv::OpPtrEqual || op == spv::OpPtrNotEqual || op == spv::OpPtrDiff;
    const bool resizes = op == spv::OpConvertPtrToU && BitWidth(inst->type()) != 64;
    if ((!takes_two && !resizes) || !IsDeviceAddress(SourceOf(inst)->type())) return false;
    b_.Before(inst);
    Inst* first = Bits(SourceOf(inst));
    b_.Replace(inst,
               takes_two ? Combine(inst, first, Bits(BinaryOp(inst).right())) : b_.ResizeInt(inst->type(), first));
    return true;
  }

  Inst* Combine(const Inst* inst, Inst* first, Inst* second) {
    if (inst->op() != spv::OpPtrDiff) {
      return b_.Compare(inst->op() == spv::OpPtrEqual ? spv::OpIEqual : spv::OpINotEqual, first, second);
    }
    const auto stride = static_cast<int64_t>(layout_.PointerStride(BinaryOp(inst).left()->type()));
    Inst* bytes = b_.Binary(spv::OpISub, first, second);
    return b_.ResizeInt(inst->type(), DivideExactly(b_, bytes, std::max<int64_t>(stride, 1)), true);
  }

  bool HoldsNull(Operand operand) const { return operand.is_id() && holds_null_.Get(operand.id()); }

  // Operands come before their users, so one sweep settles every constant.
  bool FindNulls() {
    bool found = false;
    for (const Inst* global : module_.interned()) {
      const bool is_null = global->op() == spv::OpConstantNull && has_address_(global->type());
      const auto holds_null = [this](Operand part) { return HoldsNull(part); };
      if (!is_null && !(ListsParts(global) && std::ranges::any_of(global->operands(), holds_null))) continue;
      found = holds_null_[global] = true;
    }
    return found;
  }

  bool StartsWithNull(const Inst* variable) const {
    return VariableOp(variable).initializer() && HoldsNull(VariableOp(variable).initializer());
  }

  void StoreGlobalInitializers() {
    for (Inst* variable : module_.variables) {
      if (StorageOf(variable) != spv::StorageClassPrivate || !StartsWithNull(variable)) continue;
      AtEachEntryStart(b_, [&](EntryPoint& /*entry*/) { b_.Store(variable, VariableOp(variable).initializer()); });
      DropInitializer(variable);
    }
  }

  // Each once, at the start of the function.
  void ComputeNulls(const Function& function) {
    computed_.clear();
    InitializeLocalsByStores(module_, function, [this](const Inst* local) { return StartsWithNull(local); });
    b_.AtStart(function.entry());
    function.ForEachInst([this](Inst* inst) {
      for (Operand& operand : inst->operands()) {
        if (HoldsNull(operand)) operand = Compute(operand.id());
      }
    });
  }

  Inst* Compute(Inst* constant) {
    Inst* type = constant->type();
    const bool is_null = constant->op() == spv::OpConstantNull;
    if (is_null ? !has_address_(type) : !HoldsNull(constant)) return constant;
    if (const auto known = computed_.find(constant); known != computed_.end()) return known->second;
    if (IsPointer(type)) {
      return computed_[constant] = b_.Emit(spv::OpConvertUToPtr, type, {module_.Null(module_.IntType(64))});
    }
    const uint32_t count = PartsToCopy(type, "a constant that holds null device addresses");
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < count; ++i) {
      parts.emplace_back(Compute(is_null ? module_.Null(PartType(type, i)) : ListedPart(constant, i)));
    }
    return computed_[constant] = b_.Emit(spv::OpCompositeConstruct, type, parts);
  }

  Module& module_;
  Layout& layout_;
  Builder b_;
  TypeContains has_address_{IsDeviceAddress};
  InstMap<bool> holds_null_;
  std::unordered_map<const Inst*, Inst*> computed_;
  bool changed_ = false;
};

}  // namespace

bool LowerDeviceOperations(PassContext& context) { return Lowerer(context).Run(); }

}  // namespace spvlegal
