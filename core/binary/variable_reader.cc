#include "core/binary/variable_reader.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/analysis/assignments.h"
#include "core/ir/query.h"
#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"

namespace spvlegal {
namespace {

constexpr uint32_t kMaxConstantDepth = 8;

Inst* DataType(const Inst* value) { return IsLogicalPointer(value->type()) ? Pointee(value->type()) : value->type(); }

class VariableReader {
 public:
  VariableReader(const WordStream& stream, const DescriptionReader& descriptions, IdTable& ids, Module& module)
      : stream_(stream), descriptions_(descriptions), ids_(ids), module_(module), info_(*module.debug_info) {}

  void ReadGlobals() {
    for (const auto& [position, id] : descriptions_.globals()) {
      if (Inst* value = ValueOf(id, 0)) info_.globals[position] = {value, DataType(value)};
    }
  }

  void ReadFunction(const Function& function, std::span<const VariableNote> notes) {
    statements_.clear();
    for (const VariableNote& note : notes) ReadStatement(stream_.At(note.offset), note.before);
    NumberSlots();

    // A declaration holds for the rest of the function, whether it dominates that or not.
    std::vector<Assignment> assignments;
    DebugValueAdder adder(module_);
    ValueMaps::Id declared = 0;
    auto next = statements_.begin();
    function.ForEachInst([&](Inst* inst) {
      for (; next != statements_.end() && next->before == inst; ++next) {
        if (next->declares) {
          declared = info_.maps.With(declared, next->slot, next->value);
        } else {
          assignments.push_back({inst, next->slot, next->value});
        }
      }
      adder.Add(inst, declared);
    });
    if (!assignments.empty() && BranchesStayInside(function)) {
      NoteAssignments(module_, ControlFlow(function), std::move(assignments));
    }
  }

 private:
  struct Statement {
    const Inst* before;
    DescriptionId variable;
    bool declares;
    Inst* value;
    PartPath path = {};
    uint32_t slot = 0;
  };

  // A constant that no code uses is made outside the module.
  Inst* ValueOf(uint32_t id, uint32_t depth) {
    const RawInst inst = stream_.Definition(id);
    if (ids_.Has(id)) return inst.type != 0 && inst.op != spv::OpFunction ? ids_.Get(id, inst) : nullptr;
    if (!ids_.Has(inst.type) || depth == kMaxConstantDepth) return nullptr;
    if (const auto [entry, is_new] = constants_.try_emplace(id); !is_new) return entry->second;
    Inst* type = ids_.Get(inst.type, inst);
    std::vector<Operand> operands;
    if (inst.op == spv::OpConstant) {
      if ((!IsInt(type) && !IsFloat(type)) || inst.operands.size() != (BitWidth(type) + 31) / 32) return nullptr;
      for (const uint32_t word : inst.operands) operands.emplace_back(Lit(word));
    } else if (inst.op == spv::OpConstantComposite) {
      for (const uint32_t word : inst.operands) {
        Inst* part = ValueOf(word, depth + 1);
        if (!part) return nullptr;
        operands.emplace_back(part);
      }
    } else if (inst.op != spv::OpConstantTrue && inst.op != spv::OpConstantFalse && inst.op != spv::OpConstantNull) {
      return nullptr;
    }
    return constants_[id] = info_.loose.NewInst(inst.op, type, operands);
  }

  // Whether the expression leads from the value to the data: by nothing, or by one dereference of a pointer.
  bool IsPlain(const RawInst& expression, const Statement& statement) const {
    const bool is_pointer = IsLogicalPointer(statement.value->type());
    if (expression.operands.size() <= kFirstArgument) return statement.declares || !is_pointer;
    const RawInst code = stream_.Definition(stream_.Definition(expression[kFirstArgument])[kFirstArgument]);
    return expression.operands.size() == kFirstArgument + 1 && !statement.declares && is_pointer &&
           code.op == spv::OpConstant && code[0] == NonSemanticShaderDebugInfo100Deref;
  }

  void ReadStatement(const RawInst& inst, const Inst* before) {
    Statement statement = {before,
                           descriptions_.Find(inst[kFirstArgument], NonSemanticShaderDebugInfo100DebugLocalVariable),
                           inst[1] == NonSemanticShaderDebugInfo100DebugDeclare, ValueOf(inst[kFirstArgument + 1], 0)};
    if (statement.variable == 0) return;
    if (statement.value && !IsPlain(stream_.Definition(inst[kFirstArgument + 2]), statement)) statement.value = nullptr;
    for (size_t i = kFirstArgument + 3; i < inst.operands.size(); ++i) {
      const RawInst index = stream_.Definition(inst[i]);
      if (index.op != spv::OpConstant || statement.path.size() == limits::kNesting) {
        statement.value = nullptr;
        break;
      }
      statement.path.push_back(index[0]);
    }
    statements_.push_back(std::move(statement));
  }

  // The slots of a variable follow each other, in the order of their paths.
  void NumberSlots() {
    std::unordered_map<DescriptionId, size_t> ranks;
    std::vector<std::pair<size_t, Statement*>> sorted;
    sorted.reserve(statements_.size());
    for (Statement& each : statements_) {
      sorted.emplace_back(ranks.try_emplace(each.variable, ranks.size()).first->second, &each);
    }
    std::ranges::stable_sort(sorted, {}, [](const auto& each) { return std::tie(each.first, each.second->path); });
    std::vector<DebugSlot>& slots = info_.slots;
    for (size_t next = 0; next < sorted.size();) {
      const auto first = static_cast<uint32_t>(slots.size());
      bool overlaps = false;
      for (const size_t rank = sorted[next].first; next < sorted.size() && sorted[next].first == rank; ++next) {
        Statement& statement = *sorted[next].second;
        if (slots.size() == first || slots.back().path != statement.path) {
          overlaps |= slots.size() != first && IsWithin(statement.path, slots.back().path);
          slots.push_back({statement.variable, statement.path});
        }
        statement.slot = static_cast<uint32_t>(slots.size() - 1);
        if (!slots.back().type && statement.value) slots.back().type = DataType(statement.value);
      }
      for (size_t slot = first; overlaps && slot < slots.size(); ++slot) {
        slots[slot].first_overlapping = first;
        slots[slot].end_overlapping = static_cast<uint32_t>(slots.size());
      }
    }
  }

  const WordStream& stream_;
  const DescriptionReader& descriptions_;
  IdTable& ids_;
  Module& module_;
  DebugInfo& info_;
  std::unordered_map<uint32_t, Inst*> constants_;
  std::vector<Statement> statements_;
};

}  // namespace

void ReadVariables(const WordStream& stream, const DescriptionReader& descriptions, std::span<const VariableNote> notes,
                   IdTable& ids, Module& module) {
  if (!module.debug_info) return;
  VariableReader reader(stream, descriptions, ids, module);
  reader.ReadGlobals();
  while (!notes.empty()) {
    const Function* function = notes.front().before->function();
    size_t count = 1;
    while (count < notes.size() && notes[count].before->function() == function) ++count;
    reader.ReadFunction(*function, notes.first(count));
    notes = notes.subspan(count);
  }
}

}  // namespace spvlegal
