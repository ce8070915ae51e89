#include "passes/calls/function_pointers.h"

#include <ranges>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/calls/call_targets.h"

namespace spvlegal {
namespace {

// C++ takes a pointer to a member function for a virtual one if it is odd.
constexpr uint32_t kAddressStep = 2;

class Lowering {
 public:
  explicit Lowering(Module& module)
      : module_(module), b_(module), address_type_(module.IntType(8 * module.pointer_bytes)) {}

  void MakeSwitch(const IndirectCall& indirect) {
    Inst* call = indirect.call;
    Block* rest = b_.Before(call).Split();
    Block* head = b_.block();
    Inst* selector = b_.Emit(spv::OpConvertPtrToU, address_type_, {CalledPointer(call)});
    std::vector<Operand> cases = {selector, EmitAbort()};
    std::vector<Operand> results;
    for (Function* target : indirect.targets) {
      Block* arm = b_.NewBlock();
      cases.emplace_back(Lit(AddressOf(target)));
      if (BitWidth(address_type_) > 32) cases.emplace_back(Lit(0));
      cases.emplace_back(arm);
      b_.AtEnd(arm);
      results.insert(results.end(), {EmitCall(call, target), arm});
      b_.Emit(spv::OpBranch, nullptr, {rest});
    }
    b_.AtEnd(head).Emit(spv::OpSelectionMerge, nullptr, {rest, Lit(0)});
    b_.Emit(spv::OpSwitch, nullptr, cases);
    const bool has_result = !results.empty() && !IsVoid(call->type());
    b_.Before(call);
    b_.Replace(call, has_result ? b_.Emit(spv::OpPhi, call->type(), results) : module_.Undef(call->type()));
  }

  void NumberAddresses() {
    // Operands come before their users. The list grows meanwhile.
    for (size_t i = 0, count = module_.interned().size(); i < count; ++i) {
      const Inst* global = module_.interned()[i];
      if (!IsFunctionAddress(global) && !IsConstant(global)) continue;
      Inst* numbered = Numbered(global);
      numbered_[global] = numbered;
    }
    for (const Inst* variable : module_.variables) Substitute(variable->operands());
    module_.ForEachInst([&](const Inst* inst) { Substitute(inst->operands()); });
  }

 private:
  uint32_t AddressOf(const Function* function) {
    if (addresses_.Get(function) == 0) addresses_[function] = last_address_ += kAddressStep;
    return addresses_.Get(function);
  }

  Block* EmitAbort() {
    Block* block = b_.NewBlock();
    b_.AtEnd(block).Emit(kOpAbort, nullptr, {module_.String("a call through a pointer to no function of its type")});
    b_.Emit(spv::OpUnreachable, nullptr);
    return block;
  }

  Inst* EmitCall(const Inst* call, Function* target) {
    std::vector<Operand> arguments;
    for (const Inst* parameter : target->parameters()) {
      arguments.emplace_back(b_.Reshape(parameter->type(), CallOp(call).argument(arguments.size())));
    }
    return b_.Reshape(call->type(), b_.Call(target, arguments));
  }

  // Null if the constant holds the address of no function.
  Inst* Numbered(const Inst* constant) {
    if (IsFunctionAddress(constant)) {
      Inst* number = module_.Int(address_type_, AddressOf(AddressedFunction(constant)));
      return module_.Intern(spv::OpSpecConstantOp, constant->type(), {Lit(spv::OpConvertUToPtr), number},
                            constant->attributes());
    }
    std::vector<Operand> operands(constant->operands().begin(), constant->operands().end());
    if (!Substitute(operands)) return nullptr;
    spv::Op op = constant->op();
    if (ListsParts(constant)) {
      op = IsReplicated(constant) ? spv::OpSpecConstantCompositeReplicateEXT : spv::OpSpecConstantComposite;
    }
    return module_.Intern(op, constant->type(), operands, constant->attributes());
  }

  bool Substitute(std::span<Operand> operands) const {
    bool changed = false;
    for (Operand& operand : operands) {
      if (!operand.is_id() || !numbered_.Get(operand.id())) continue;
      operand = numbered_.Get(operand.id());
      changed = true;
    }
    return changed;
  }

  Module& module_;
  Builder b_;
  Inst* address_type_;
  InstMap<uint32_t> addresses_;
  uint32_t last_address_ = 0;
  InstMap<Inst*> numbered_;
};

}  // namespace

bool LowerFunctionPointers(PassContext& context) {
  Module& module = context.module();
  const std::vector<IndirectCall> calls = FindCallTargets(context);
  if (calls.empty() && !module.Mentions(spv::OpConstantFunctionPointerINTEL)) return false;
  Lowering lowering(module);
  // Last first, so that no instruction is moved twice.
  for (const IndirectCall& call : std::views::reverse(calls)) lowering.MakeSwitch(call);
  lowering.NumberAddresses();
  return true;
}

}  // namespace spvlegal
