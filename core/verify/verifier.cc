// One walk over the code. Most operands are globals, or come from the same block or the first one, and are judged on
// the spot; only a function that has others pays for a dominator tree.
#include "core/verify/verifier.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/analysis/cfg.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/verify/globals.h"
#include "core/verify/type_checker.h"
#include "core/verify/violation.h"

namespace spvlegal::verify {
namespace {

bool IsMerge(spv::Op op) { return op == spv::OpSelectionMerge || op == spv::OpLoopMerge; }

bool IsLabelPosition(spv::Op op, uint32_t position) {
  switch (op) {
    case spv::OpBranch:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge: return true;
    case spv::OpBranchConditional:
    case spv::OpSwitch: return position > 0;
    case spv::OpPhi: return position % 2 == 1;
    default: return false;
  }
}

// Half of all unoptimized code, so it is worth a shortcut.
bool IsPlainAccess(const Operation& access) {
  const bool is_load = access.op == spv::OpLoad;
  if ((!is_load && access.op != spv::OpStore) || access.size() != (is_load ? 1 : 2)) return false;
  const Inst* pointer = access.TypeOf(0);
  return IsPointer(pointer) && Pointee(pointer) == (is_load ? access.type : access.TypeOf(1)) &&
         IsDataType(Pointee(pointer));
}

std::string Ordinal(const Inst* node) {
  size_t count = 0;
  for (const Inst* each = node; each; each = each->previous()) ++count;
  return std::to_string(count);
}

std::string Describe(const Inst* inst) {
  std::string text(OpcodeName(inst->op()));
  if (!inst->name().empty()) text += " `" + std::string(inst->name()) + "`";
  if (inst->block()) return text + " (instruction " + Ordinal(inst) + " of block " + Ordinal(inst->block()) + ")";
  if (inst->op() == spv::OpLabel) return "block " + Ordinal(inst);
  if (IsType(inst)) return "type " + TypeName(inst);
  return inst->op() == spv::OpFunction || !inst->type() ? text : text + " of type " + TypeName(inst->type());
}

class Verifier {
 public:
  Verifier(const Module& module, Rules rules)
      : module_(module), rules_(rules), types_(module, rules), sorts_(module.inst_count(), Sort::kUnknown) {}

  std::optional<Fault> Run() {
    try {
      CheckGlobals();
      for (const Function* function : module_.functions) CheckFunction(function);
    } catch (const Violation& violation) {
      return Fault{at_, Describe(at_) + ": " + violation.what()};
    }
    return std::nullopt;
  }

 private:
  enum class Sort : uint8_t { kUnknown, kGlobalValue, kOtherGlobal, kVisitedValue, kVisitedNote };

  // `definition` has to dominate `block`. It is null for a use before its definition in one block.
  struct FarUse {
    const Inst* user;
    const Block* definition;
    const Block* block;
  };

  Sort& SortOf(const Inst* inst) { return sorts_[inst->index()]; }

  // A constant chain stays interned after it has become code, though its variable may get another type.
  bool MayBeStale(const Inst* constant) const {
    if (rules_ < Rules::kRewritten || constant->op() != spv::OpSpecConstantOp) return false;
    const auto op = static_cast<spv::Op>(constant->literal(0));
    return IsAccessChain(op) || IsPtrAccessChain(op);
  }

  void CheckGlobals() {
    for (const Inst* global : module_.interned()) {
      const bool is_value = IsDataType(global->type());
      SortOf(at_ = global) = is_value ? Sort::kGlobalValue : Sort::kOtherGlobal;
      if (IsType(global)) CheckType(global);
    }
    for (const Inst* variable : module_.variables) {
      SortOf(at_ = variable) = Sort::kGlobalValue;
      CheckVariable(variable, types_);
      CheckDecorations(variable);
    }
    for (const Inst* global : module_.interned()) {
      at_ = global;
      if (global->type() && !MayBeStale(global)) CheckConstant(global, types_);
      Require(module_.memory_model != spv::MemoryModelOpenCL || !global->Has(spv::DecorationBufferBlock),
              "OpenCL has no BufferBlock");
      Require(!module_.from_kernel || global->op() != spv::OpTypeUntypedPointerKHR, "a kernel has no descriptor heaps");
      CheckDecorations(global);
    }
    for (const Function* function : module_.functions) SortOf(function) = Sort::kOtherGlobal;
    for (const Inst* note : module_.pinned) {
      if (note->op() == spv::OpExtInst) CheckNote(note);
    }
    std::unordered_map<const Function*, bool> starts_kernel;
    for (const EntryPoint& entry : module_.entry_points) {
      Require(SortOf(at_ = entry.function) == Sort::kOtherGlobal, "an entry point is not in the module");
      CheckEntryPoint(entry);
      const bool is_kernel = entry.model == spv::ExecutionModelKernel;
      Require(starts_kernel.emplace(entry.function, is_kernel).first->second == is_kernel,
              "it is the entry point of both a kernel and a shader");
    }
  }

  void CheckNote(const Inst* note) {
    const Inst* set = (at_ = note)->arg(0);
    Require(set->op() == spv::OpExtInstImport && set->name().starts_with("NonSemantic."),
            "it stands outside a function");
    for (const Operand& operand : note->operands().subspan(1)) {
      Require(!operand.is_id() || operand.id()->op() != spv::OpExtInstImport, "an operand is an instruction set");
      Require(!operand.is_id() || SortOf(operand.id()) != Sort::kUnknown, "an operand is not a global before it");
    }
    SortOf(note) = Sort::kOtherGlobal;
  }

  void CheckFunction(const Function* function) {
    function_ = function;
    CheckDecorations(at_ = function);
    Require(IsVoid(function->type()) || IsDataType(function->type()), "its result is not a data type");
    for (const Inst* parameter : function->parameters()) {
      at_ = parameter;
      if (!IsDataType(parameter->type())) FailType("it", parameter->type(), "data");
      CheckDecorations(parameter);
    }
    for (const Block* block = function->entry(); block; block = block->next_block()) {
      at_ = block_ = block;
      if (block->attributes()) CheckDecorations(block);
      Require(block->terminator() && IsTerminator(block->terminator()->op()), "it has no terminator");
      for (const Inst* inst = block->first(); inst; inst = inst->next()) CheckCode(inst);
    }
    if (!far_uses_.empty()) CheckDominance();
    if (rules_ == Rules::kMended) CheckMended();
  }

  void CheckCode(const Inst* inst) {
    at_ = inst;
    const Operation operation = {inst->op(), inst->type(), inst->operands(), inst};
    if (operation.op >= spv::OpPhi && operation.op <= spv::OpUnreachable) {
      CheckControlFlow(operation);
    } else if (operation.op == spv::OpVariable) {
      Require(StorageOf(inst) == spv::StorageClassFunction, "a global variable stands in a function");
      if (operation.size() > 1) CheckOperand(operation, 1, block_);
      CheckVariable(inst, types_, /*takes_any_value=*/rules_ != Rules::kMended);
    } else {
      for (uint32_t i = 0; i < operation.size(); ++i) {
        if (operation.operands[i].is_id() && !IsPlainlyInScope(operation.arg(i))) CheckOperand(operation, i, block_);
      }
      if (!IsPlainAccess(operation)) types_.Check(operation);
      if (!operation.type && operation.op != spv::OpStore) CheckStatement(inst);
    }
    if (inst->attributes()) CheckDecorations(inst);
    SortOf(inst) = IsDataType(operation.type) ? Sort::kVisitedValue : Sort::kVisitedNote;
  }

  bool IsPlainlyInScope(const Inst* value) {
    const Sort sort = SortOf(value);
    return sort == Sort::kGlobalValue ||
           (sort == Sort::kVisitedValue && (value->parent() == block_ || value->parent() == function_->entry()));
  }

  // The reader takes any opcode inside a block.
  static void CheckStatement(const Inst* inst) {
    const spv::Op op = inst->op();
    Require(!IsTerminator(op) || !inst->next(), "code follows it in its block");
    const bool is_declaration = op < spv::OpFunction || (op >= spv::OpDecorate && op <= spv::OpGroupMemberDecorate) ||
                                op == spv::OpExecutionModeId || op == spv::OpDecorateId ||
                                op == spv::OpDecorateString || op == spv::OpMemberDecorateString ||
                                op == spv::OpMemberDecorateIdEXT;
    Require(!is_declaration, "it stands inside a function");
  }

  // `block` is where the value is needed.
  void CheckOperand(const Operation& user, uint32_t position, const Block* block) {
    const Inst* value = user.arg(position);
    const Inst* parent = value->parent();
    if (!parent) {
      if (SortOf(value) == Sort::kGlobalValue) return;
      Require(SortOf(value) == Sort::kOtherGlobal, "an operand is not in the module");
      return Require(TakesNonValue(user, position), "an operand is not a value");
    }
    if (!IsDataType(value->type())) {
      Require(value->op() == spv::OpExtInst && TakesNonValue(user, position), "an operand is not a value");
    }
    if (parent == function_ || (parent == block && SortOf(value) != Sort::kUnknown)) return;
    Require(parent->parent() == function_, "an operand is not defined in this function");
    // A variable is its function's, wherever it stands.
    if (value->op() == spv::OpVariable) return;
    if (parent == block) {
      if (user.op != spv::OpPhi) far_uses_.push_back({user.inst, nullptr, block});
    } else if (parent != function_->entry()) {
      far_uses_.push_back({user.inst, value->block(), block});
    }
  }

  void CheckControlFlow(const Operation& operation) {
    const spv::Op op = operation.op;
    // From the last, so that a phi's block is checked before its value.
    for (uint32_t i = operation.size(); i-- > 0;) {
      if (!operation.operands[i].is_id()) continue;
      if (IsLabelPosition(op, i)) {
        const Inst* label = operation.arg(i);
        Require(label->op() == spv::OpLabel && label->parent() == function_, "it names no block of this function");
        Require(rules_ != Rules::kMended || label != function_->entry() || op == spv::OpPhi,
                "it leads to the function's first block");
      } else {
        CheckOperand(operation, i, op == spv::OpPhi ? AsBlock(operation.arg(i + 1)) : block_);
      }
    }
    Require(op == spv::OpPhi || IsMerge(op) || !operation.inst->next(), "code follows it in its block");
    switch (op) {
      case spv::OpPhi:
        if (!IsDataType(operation.type)) FailType("the result", operation.type, "data");
        for (uint32_t i = 0; i < operation.size(); i += 2) {
          types_.RequireType("an incoming value", operation.TypeOf(i), operation.type);
        }
        return;
      case spv::OpBranchConditional:
        if (!IsBool(operation.TypeOf(0))) FailType("the condition", operation.TypeOf(0), "a bool");
        return Require(operation.size() == 3 || operation.size() == 5, "it has not two branch weights");
      case spv::OpSwitch: return CheckSwitch(operation);
      case spv::OpReturn: return Require(IsVoid(function_->type()), "the function has to return a value");
      case spv::OpReturnValue: return types_.RequirePassedType("the value", operation.TypeOf(0), function_->type());
      default: return;
    }
  }

  void CheckSwitch(const Operation& branch) {
    if (!IsInt(branch.TypeOf(0))) FailType("the selector", branch.TypeOf(0), "an integer");
    const uint32_t width = BitWidth(branch.TypeOf(0));
    const uint32_t step = (width + 31) / 32 + 1;
    Require((branch.size() - 2) % step == 0, "its cases do not have the width of its selector");
    if (width > 64) return;
    cases_.clear();
    for (uint32_t i = 2; i < branch.size(); i += step) {
      const uint64_t high = width > 32 ? branch.operands[i + 1].literal() : 0;
      cases_.push_back(((high << 32) | branch.operands[i].literal()) & LowBits(width));
    }
    std::ranges::sort(cases_);
    Require(std::ranges::adjacent_find(cases_) == cases_.end(), "two of its cases have the same value");
  }

  void CheckDominance() {
    const Cfg cfg(*function_);
    const DominatorTree tree(cfg.successors, cfg.predecessors);
    for (const FarUse& use : far_uses_) {
      const uint32_t from = use.block->number();
      if (from == kNoNode) continue;
      const uint32_t definition = use.definition ? use.definition->number() : kNoNode;
      if (definition != kNoNode && tree.Dominates(definition, from)) continue;
      // A phi may list a block that is no predecessor; that entry means nothing.
      if (use.user->op() == spv::OpPhi && std::ranges::count(cfg.successors[from], use.user->block()->number()) == 0) {
        continue;
      }
      at_ = use.user;
      Fail("an operand's definition does not dominate it");
    }
    far_uses_.clear();
  }

  void CheckMended() {
    std::vector<std::pair<uint32_t, uint32_t>> edges;  // To and from, by index.
    for (const Block* block : function_->blocks()) {
      block->ForEachSuccessor([&](const Block* next) { edges.emplace_back(next->index(), block->index()); });
    }
    std::ranges::sort(edges);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    std::vector<std::pair<uint32_t, uint32_t>> listed;
    function_->ForEachInst([&](const Inst* inst) {
      const bool leads = !(at_ = inst)->previous() || inst->previous()->op() == inst->op();
      if (IsMerge(inst->op())) Require(inst == inst->block()->merge(), "it does not stand before the terminator");
      if (inst->op() == spv::OpVariable) {
        Require(leads && inst->block() == function_->entry(), "it does not stand at the top of the function");
      }
      if (inst->op() != spv::OpPhi) return;
      Require(leads, "it does not stand at the top of its block");
      listed.clear();
      for (uint32_t i = 1; i < inst->size(); i += 2) listed.emplace_back(inst->block()->index(), inst->arg(i)->index());
      std::ranges::sort(listed);
      const auto incoming = std::ranges::equal_range(edges, inst->block()->index(), {}, &Edge::first);
      Require(std::ranges::equal(listed, incoming), "it does not list exactly the predecessors of its block");
    });
  }

  const Module& module_;
  Rules rules_;
  TypeChecker types_;
  std::vector<Sort> sorts_;
  std::vector<FarUse> far_uses_;
  std::vector<uint64_t> cases_;
  const Function* function_ = nullptr;
  const Block* block_ = nullptr;
  const Inst* at_ = nullptr;
};

}  // namespace
}  // namespace spvlegal::verify

namespace spvlegal {

std::optional<Fault> Verify(const Module& module, Rules rules) { return verify::Verifier(module, rules).Run(); }

std::string DescribePlace(const Inst* inst) { return verify::Describe(inst); }

}  // namespace spvlegal
