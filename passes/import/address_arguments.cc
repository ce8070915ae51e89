#include "passes/import/address_arguments.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/function_copier.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsMisfit(const Inst* argument, const Inst* parameter) {
  return IsDeviceAddress(argument->type()) && IsLogicalPointer(parameter->type());
}

class Specializer {
 public:
  explicit Specializer(PassContext& context)
      : context_(context),
        module_(context.module()),
        builder_(module_),
        copier_(module_, [](const Inst*, const Inst*) {}) {}

  bool Run() {
    for (const Function* function : module_.functions) QueueCalls(function);
    while (!calls_.empty() && !context_.failed()) {
      Inst* call = calls_.back();
      calls_.pop_back();
      Redirect(call);
    }
    return !copies_.empty();
  }

 private:
  void QueueCalls(const Function* function) {
    function->ForEachInst([&](Inst* inst) {
      if (inst->op() == spv::OpFunctionCall) calls_.push_back(inst);
    });
  }

  void Redirect(Inst* call) {
    const Function* callee = Callee(call);
    std::vector<uint32_t> key = {callee->index()};
    for (uint32_t i = 0; i < callee->parameters().size(); ++i) {
      const Inst* argument = CallOp(call).argument(i);
      if (IsMisfit(argument, callee->parameters()[i])) key.insert(key.end(), {i, argument->type()->index()});
    }
    if (key.size() == 1) return;
    if (!callee->entry()) return Refuse(call);
    if (module_.inst_count() > module_.instruction_limit) {
      return context_.Error(Code::kLimit, call,
                            "copies of functions for device addresses are past the output growth limit");
    }
    Function*& copy = copies_[key];
    if (!copy) copy = CopyFor(call);
    call->set_operand(CallOp::kCallee, copy);
  }

  Function* CopyFor(const Inst* call) {
    Function* copy = copier_.Copy(Callee(call));
    module_.Undecorate(copy, spv::DecorationLinkageAttributes);
    std::unordered_map<const Inst*, std::vector<Inst*>> users;
    copy->ForEachInst([&](Inst* inst) {
      for (const Operand& operand : inst->operands()) {
        if (operand.is_id() && IsLogicalPointer(operand.id()->type())) users[operand.id()].push_back(inst);
      }
    });
    std::vector<const Inst*> addresses;
    for (uint32_t i = 0; i < copy->parameters().size(); ++i) {
      Inst* parameter = copy->parameters()[i];
      if (!IsMisfit(CallOp(call).argument(i), parameter)) continue;
      parameter->set_type(CallOp(call).argument(i)->type());
      addresses.push_back(parameter);
    }
    while (!addresses.empty() && !context_.failed()) {
      const Inst* address = addresses.back();
      addresses.pop_back();
      for (Inst* user : users[address]) {
        if (Retype(user, address)) addresses.push_back(user);
      }
    }
    QueueCalls(copy);
    return copy;
  }

  // Returns whether `user` has become an address too.
  bool Retype(Inst* user, const Inst* address) {
    const spv::Op op = user->op();
    Inst* pointee = Pointee(address->type());
    if (op == spv::OpCopyObject) {
      user->set_type(address->type());
      return true;
    }
    if (Inst* part = IsAccessChain(op) ? TypeAfterIndices(user, user->size()) : nullptr) {
      user->set_type(module_.PointerType(spv::StorageClassPhysicalStorageBuffer, part));
      return true;
    }
    builder_.Before(user);
    if (op == spv::OpLoad) {
      Inst* load = Align(builder_.Emit(spv::OpLoad, pointee, user->operands()), pointee);
      builder_.Replace(user, builder_.Reshape(user->type(), load));
    } else if (op == spv::OpStore && StoreOp(user).value() != address) {
      user->set_operand(StoreOp::kValue, builder_.Reshape(pointee, StoreOp(user).value()));
      Align(user, pointee);
    } else if (op != spv::OpFunctionCall && !IsAtomic(op)) {
      Refuse(user);
    }
    return false;
  }

  Inst* Align(Inst* access, const Inst* type) {
    MemoryOperands operands = MemoryOperandsOf(access);
    operands.alignment = LargestScalar(type);
    return SetMemoryOperands(module_, access, operands);
  }

  // In bytes. It is all the alignment that Vulkan promises.
  uint32_t LargestScalar(const Inst* type) {
    if (IsPointer(type)) return 8;
    if (!IsComposite(type)) return IsInt(type) || IsFloat(type) ? std::max(BitWidth(type) / 8, 1U) : 1;
    if (const uint32_t known = largest_scalars_.Get(type)) return known;
    uint32_t largest = 1;
    for (uint32_t i = 0; i < (IsStruct(type) ? type->size() : 1); ++i) {
      largest = std::max(largest, LargestScalar(PartType(type, i)));
    }
    return largest_scalars_[type] = largest;
  }

  void Refuse(const Inst* where) {
    context_.Error(Code::kUnsupported, where,
                   "a device address that is passed as a `Function` pointer can only be indexed, accessed, or passed "
                   "on to a function of the same input");
  }

  PassContext& context_;
  Module& module_;
  Builder builder_;
  FunctionCopier copier_;
  std::vector<Inst*> calls_;
  // By the callee, and then the position and the type of each address.
  std::map<std::vector<uint32_t>, Function*> copies_;
  InstMap<uint32_t> largest_scalars_;
};

}  // namespace

bool SpecializeForAddresses(PassContext& context) {
  return std::ranges::any_of(context.module().interned(), IsDeviceAddress) && Specializer(context).Run();
}

}  // namespace spvlegal
