#include "passes/pointers/analysis/argument_origins.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/demangle.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr size_t kMostSteps = 256;

// Whether `user`, in the kernel's entry function, takes the argument from `variable`.
bool Receives(const KernelArgument& argument, const Inst* user, const Inst* variable) {
  if (argument.kind == KernelArgument::Kind::kBuffer) return argument.variable == variable->index();
  const Inst* block = Pointee(variable->type());
  if (argument.size == 0 || !IsStruct(block) || !IsAccessChain(user->op()) || ChainOp(user).indices().empty())
    return false;
  const std::optional<uint64_t> member = ConstantBits(ChainOp(user).indices().front().id());
  return member && block->DecorationValue(spv::DecorationOffset, static_cast<uint32_t>(*member)) == argument.offset;
}

class Search {
 public:
  explicit Search(PassContext& context) : context_(context) {}

  std::string Run(const Inst* value) {
    Add(value, value);
    for (size_t next = 0; next < work_.size(); ++next) Visit(work_[next]);
    std::string text;
    for (const std::string& each : found_) text += (text.empty() ? "" : " or ") + each;
    return text;
  }

 private:
  void Add(const Inst* user, const Inst* value) {
    if (value->op() == spv::OpVariable && !value->parent()) return Note(user, value);
    if (value->parent() && work_.size() < kMostSteps && seen_.insert(value).second) work_.push_back(value);
  }

  void Visit(const Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpFunctionParameter) {
      for (const Inst* call : context_.call_graph().CallsTo(inst->function()))
        Add(call, CallOp(call).argument(ParameterIndex(inst)));
    } else if (op == spv::OpVariable) {
      AddStoredValues(inst, kMostChains);
    } else if (op == spv::OpLoad || IsAccessChain(op) || IsPtrAccessChain(op)) {
      Add(inst, SourceOf(inst));
    } else if (op != spv::OpLabel && op != spv::OpFunctionCall) {
      for (const Operand& operand : inst->operands()) {
        if (operand.is_id() && operand.id()->type() && !IsBool(operand.id()->type())) Add(inst, operand.id());
      }
    }
  }

  void AddStoredValues(const Inst* pointer, uint32_t depth) {
    for (const Inst* user : context_.uses()[pointer]) {
      if (user->op() == spv::OpStore && AccessedPointer(user) == pointer) Add(user, StoreOp(user).value());
      if (depth != 0 && user->op() != spv::OpLoad && user->op() != spv::OpFunctionCall && user->type() &&
          IsPointer(user->type()))
        AddStoredValues(user, depth - 1);
    }
  }

  void Note(const Inst* user, const Inst* variable) {
    for (const EntryPoint& entry : context_.module().entry_points) {
      if (entry.function != user->function()) continue;
      for (const KernelArgument& argument : entry.kernel_arguments) {
        if (!Receives(argument, user, variable)) continue;
        const std::string name = argument.name.empty() ? "" : " (`" + argument.name + "`)";
        found_.insert("argument " + std::to_string(argument.ordinal) + name + " of `" + Demangled(entry.name) + "`");
      }
    }
  }

  static constexpr uint32_t kMostChains = 4;

  PassContext& context_;
  std::vector<const Inst*> work_;
  std::unordered_set<const Inst*> seen_;
  std::set<std::string> found_;
};

}  // namespace

std::string ArgumentsBehind(PassContext& context, const Inst* value) { return Search(context).Run(value); }

}  // namespace spvlegal
