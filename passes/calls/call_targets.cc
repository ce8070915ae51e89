#include "passes/calls/call_targets.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Constants that are addresses of functions, by the index of the function.
using Addresses = std::map<uint32_t, const Inst*>;

// Keeps the tracing of all calls linear.
constexpr size_t kStepsPerTrace = 512;

void Add(Addresses& addresses, const Inst* address) { addresses.emplace(AddressedFunction(address)->index(), address); }

bool IsIndirectCall(const Inst* inst) { return inst->op() == spv::OpFunctionPointerCallINTEL; }

bool IsCast(spv::Op op) {
  return op == spv::OpBitcast || op == spv::OpCopyObject || op == spv::OpPtrCastToGeneric ||
         op == spv::OpGenericCastToPtr || op == spv::OpConvertPtrToU || op == spv::OpConvertUToPtr;
}

// Producers give pointers the pointee that each use suggests, so any pointer fits any other.
class TypeFit {
 public:
  bool operator()(const Inst* a, const Inst* b) {
    if (a == b) return true;
    if (a->op() != b->op()) return false;
    if (IsPointer(a)) return IsLogicalPointer(a) == IsLogicalPointer(b);
    if (IsInt(a)) return BitWidth(a) == BitWidth(b);
    if (!IsAggregate(a) && !IsVector(a)) return false;
    if (const auto known = answers_.find(PairKey(a, b)); known != answers_.end()) return known->second;
    bool fits = PartCount(a) && PartCount(a) == PartCount(b);
    for (uint32_t i = 0; fits && i < (IsStruct(a) ? a->size() : 1); ++i) fits = (*this)(PartType(a, i), PartType(b, i));
    return answers_[PairKey(a, b)] = fits;
  }

 private:
  std::unordered_map<uint64_t, bool> answers_;
};

// Follows a pointer back to the constants that it may be.
class Tracer {
 public:
  Tracer(PassContext& context, const Addresses& taken) : context_(context), taken_(taken) {}

  std::optional<Addresses> Trace(const Inst* pointer) {
    Addresses found;
    seen_.clear();
    work_ = {pointer};
    steps_ = 0;
    while (!work_.empty()) {
      const Inst* value = work_.back();
      work_.pop_back();
      if (!seen_.insert(value).second) continue;
      if (IsFunctionAddress(value)) {
        Add(found, value);
      } else if (!Spend(value->size()) || !Follow(value)) {
        return std::nullopt;
      }
    }
    return found;
  }

 private:
  bool Spend(size_t steps) { return (steps_ += steps + 1) <= kStepsPerTrace; }

  bool FollowAll(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (operand.is_id() && operand.id()->op() != spv::OpLabel) work_.push_back(operand.id());
    }
    return true;
  }

  bool Follow(const Inst* value) {
    if (IsCast(OperationOf(value)) || ListsParts(value)) return FollowAll(OperandsOfOperation(value));
    switch (value->op()) {
      case spv::OpConstant:
      case spv::OpConstantNull:
      case spv::OpUndef: return true;
      case spv::OpPhi: return FollowAll(value->operands());
      case spv::OpSelect: return FollowAll(value->operands().subspan(SelectOp::kIfTrue));
      case spv::OpFunctionParameter: return FollowArguments(value);
      case spv::OpFunctionCall: return FollowResults(Callee(value));
      case spv::OpLoad: return FollowTable(AccessedPointer(value)) || FollowStores(AccessedPointer(value));
      default: return false;
    }
  }

  bool FollowArguments(const Inst* parameter) {
    const std::span<Inst* const> calls = context_.call_graph().CallsTo(parameter->function());
    if (calls.empty() || taken_.contains(parameter->function()->index()) || !Spend(calls.size())) return false;
    const uint32_t index = ParameterIndex(parameter);
    for (const Inst* call : calls) work_.push_back(CallOp(call).argument(index));
    return true;
  }

  bool FollowResults(const Function* function) {
    for (const Block* block : function->blocks()) {
      if (!Spend(0)) return false;
      if (block->terminator()->op() == spv::OpReturnValue) work_.push_back(SourceOf(block->terminator()));
    }
    return function->entry() != nullptr;
  }

  bool FollowTable(const Inst* pointer) {
    for (spv::Op op = OperationOf(pointer); IsCast(op) || IsAccessChain(op) || IsPtrAccessChain(op);
         op = OperationOf(pointer)) {
      if (!Spend(0)) return false;
      pointer = OperandsOfOperation(pointer).front().id();
    }
    if (pointer->op() != spv::OpVariable || !VariableOp(pointer).initializer()) return false;
    if (StorageOf(pointer) != spv::StorageClassUniformConstant && !pointer->Has(spv::DecorationConstant)) return false;
    work_.push_back(VariableOp(pointer).initializer());
    return true;
  }

  // Of a local that is only loaded and stored whole.
  bool FollowStores(const Inst* local) {
    if (local->op() != spv::OpVariable || !local->parent() || !Spend(context_.uses()[local].size())) return false;
    for (const Inst* user : context_.uses()[local]) {
      if (user->op() == spv::OpLoad) continue;
      if (user->op() != spv::OpStore || StoreOp(user).value() == local) return false;
      work_.push_back(StoreOp(user).value());
    }
    return FollowAll(local->operands());
  }

  PassContext& context_;
  const Addresses& taken_;
  std::unordered_set<const Inst*> seen_;
  std::vector<const Inst*> work_;
  size_t steps_ = 0;
};

// What an entry point names, directly or through functions, constants and initializers.
struct Reach {
  explicit Reach(const Function* entry) {
    std::unordered_set<const Inst*> seen = {entry};
    std::vector<const Inst*> work = {entry};
    const auto visit = [&](const Inst* user) {
      if (IsIndirectCall(user)) calls.push_back(user);
      if (IsFunctionAddress(user)) Add(addresses, user);
      for (const Operand& operand : user->operands()) {
        if (operand.is_id() && !operand.id()->parent() && seen.insert(operand.id()).second)
          work.push_back(operand.id());
      }
    };
    while (!work.empty()) {
      const Inst* global = work.back();
      work.pop_back();
      if (global->op() == spv::OpFunction) static_cast<const Function*>(global)->ForEachInst(visit);
      visit(global);
    }
  }

  std::vector<const Inst*> calls;
  Addresses addresses;
};

// What C++ puts in a vtable for a function that must not be called.
bool IsTrap(const Function* function) {
  const std::optional<Linkage> linkage = function->entry() ? std::nullopt : LinkageOf(function);
  return linkage && (linkage->symbol == "__cxa_pure_virtual" || linkage->symbol == "__cxa_deleted_virtual");
}

class Finder {
 public:
  explicit Finder(PassContext& context) : context_(context), module_(context.module()) {}

  std::vector<IndirectCall> Run() {
    for (const EntryPoint& entry : module_.entry_points) {
      const Reach& reach = reaches_.emplace_back(entry.function);
      taken_.insert(reach.addresses.begin(), reach.addresses.end());
      for (const Inst* call : reach.calls) entries_[call].push_back(reaches_.size() - 1);
    }
    std::vector<IndirectCall> calls;
    module_.ForEachInst([&](Inst* inst) {
      if (!IsIndirectCall(inst)) return;
      const Addresses addresses = AddressesFor(inst);
      if (IsLost(inst, addresses)) return;
      calls.push_back({inst, {}});
      for (const auto& [index, address] : addresses) calls.back().targets.push_back(AddressedFunction(address));
    });
    return calls;
  }

 private:
  Addresses AddressesFor(const Inst* call) {
    Addresses fitting;
    const auto add_fitting = [&](const Addresses& addresses) {
      for (const auto& [index, address] : addresses) {
        if (Fits(call, address)) Add(fitting, address);
      }
    };
    // A table that starts empty may be one that the host fills.
    if (const std::optional<Addresses> traced = tracer_.Trace(CalledPointer(call)); traced && !traced->empty()) {
      add_fitting(*traced);
      return fitting;
    }
    for (const size_t entry : entries_[call]) add_fitting(reaches_[entry].addresses);
    // Another kernel may have left the address in a buffer.
    if (fitting.empty()) add_fitting(taken_);
    return fitting;
  }

  bool Fits(const Inst* call, const Inst* address) {
    const Function* function = AddressedFunction(address);
    if (IsTrap(function) || !fits_(call->type(), function->type())) return false;
    return std::ranges::equal(CallOp(call).arguments(), function->parameters(), [&](Operand given, const Inst* taken) {
      return fits_(given.id()->type(), taken->type());
    });
  }

  // The front ends of shaders write a stand-in for each address.
  bool IsLost(const Inst* call, const Addresses& addresses) const {
    const Inst* type = CalledPointer(call)->type();
    if (!IsPointer(type) || !type->zombie().empty() || !call->zombie().empty()) return true;
    return addresses.empty() && taken_.empty() && !module_.semantics.has_c_memory;
  }

  PassContext& context_;
  Module& module_;
  Addresses taken_;
  std::vector<Reach> reaches_;
  std::unordered_map<const Inst*, std::vector<size_t>> entries_;
  Tracer tracer_{context_, taken_};
  TypeFit fits_;
};

}  // namespace

std::vector<IndirectCall> FindCallTargets(PassContext& context) {
  if (!context.module().Mentions(spv::OpFunctionPointerCallINTEL)) return {};
  return Finder(context).Run();
}

}  // namespace spvlegal
