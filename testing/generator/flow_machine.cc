#include "testing/generator/flow_machine.h"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "core/grammar/grammar.h"
#include "spirv/unified1/spirv.hpp"
#include "testing/generator/flow_model.h"

namespace spvlegal::test {
namespace {

// What an undefined value or variable holds, so that a use of one shows.
constexpr uint64_t kGarbage = 0xBAD0BAD1;
constexpr uint32_t kMaxSteps = 10'000'000;

// Every value is a 64-bit word. A pointer is the address of one: an id for the invocation's own variable, or from
// kShared on a place in the memory of all. No function is entered twice at once, so an id has one value at a time.
class Machine {
 public:
  static constexpr uint64_t kShared = 1U << 24;

  Machine(const Words& module, std::vector<uint64_t>& shared, uint32_t index)
      : words_(module), shared_(shared), values_(module[3], kGarbage), cells_(values_), places_(module[3]) {
    for (uint32_t at = 5; at < module.size(); at += module[at] >> 16) Declare(at, index);
    at_ = places_[entry_];
  }

  // Returns the place of the next barrier, or 0 at the end.
  uint32_t Run() {
    while (at_ != 0) {
      if (++steps_ > kMaxSteps) throw std::runtime_error("the module does not end");
      const std::span<const uint32_t> inst = InstAt(at_);
      at_ += inst.size();
      if (OpOf(inst) == spv::OpControlBarrier) return at_;
      Step(inst);
    }
    return 0;
  }

 private:
  struct Call {
    uint32_t result;
    uint32_t resume_at;
    uint32_t block;
  };

  std::span<const uint32_t> InstAt(uint32_t at) const { return std::span(words_).subspan(at, words_[at] >> 16); }
  static spv::Op OpOf(std::span<const uint32_t> inst) { return static_cast<spv::Op>(inst[0] & 0xFFFF); }
  uint64_t& Cell(uint64_t address) { return address < kShared ? cells_.at(address) : shared_.at(address - kShared); }

  void Declare(uint32_t at, uint32_t index) {
    const std::span<const uint32_t> inst = InstAt(at);
    const grammar::Entry* entry = grammar::FindOp(OpOf(inst));
    if (entry->has_result) places_[inst[entry->has_type ? 2 : 1]] = at;
    switch (OpOf(inst)) {
      case spv::OpEntryPoint: entry_ = inst[2]; break;
      case spv::OpDecorate:
        if (inst[2] == spv::DecorationBuiltIn) cells_[inst[1]] = inst[3] == spv::BuiltInSubgroupSize ? 1 : index;
        break;
      case spv::OpConstant: values_[inst[2]] = inst[3] | (inst.size() > 4 ? uint64_t{inst[4]} << 32 : 0); break;
      case spv::OpConstantTrue: values_[inst[2]] = 1; break;
      case spv::OpConstantFalse: values_[inst[2]] = 0; break;
      case spv::OpVariable:
        values_[inst[2]] = inst[2];
        if (inst[3] == spv::StorageClassWorkgroup) values_[inst[2]] = kShared;
        if (inst[3] == spv::StorageClassStorageBuffer) values_[inst[2]] = kShared + kFlowInvocations;
        if (inst.size() > 4) cells_[inst[2]] = values_[inst[4]];
        break;
      default: break;
    }
  }

  bool IsWide(uint32_t value) const {
    const std::span<const uint32_t> type = InstAt(places_[InstAt(places_[value])[1]]);
    return OpOf(type) == spv::OpTypeInt && type[2] == 64;
  }

  void GoTo(uint32_t label) {
    std::vector<std::pair<uint32_t, uint64_t>> phis;
    for (at_ = places_[label] + 2; OpOf(InstAt(at_)) == spv::OpPhi; at_ += InstAt(at_).size()) {
      const std::span<const uint32_t> phi = InstAt(at_);
      phis.emplace_back(phi[2], values_[*(std::find(phi.begin() + 3, phi.end(), block_) - 1)]);
    }
    for (const auto& [id, value] : phis) values_[id] = value;
    block_ = label;
  }

  uint32_t CaseOf(std::span<const uint32_t> inst) const {
    const uint32_t words = IsWide(inst[1]) ? 2 : 1;
    for (uint32_t i = 3; i < inst.size(); i += words + 1) {
      if (values_[inst[1]] == (inst[i] | (words == 2 ? uint64_t{inst[i + 1]} << 32 : 0))) return inst[i + words];
    }
    return inst[2];
  }

  void Return(uint64_t value) {
    at_ = 0;
    if (calls_.empty()) return;
    values_[calls_.back().result] = value;
    at_ = calls_.back().resume_at;
    block_ = calls_.back().block;
    calls_.pop_back();
  }

  void Step(std::span<const uint32_t> inst) {
    switch (OpOf(inst)) {
      case spv::OpFunction:
      case spv::OpLoopMerge:
      case spv::OpSelectionMerge: break;
      case spv::OpVariable: cells_[inst[2]] = inst.size() > 4 ? values_[inst[4]] : kGarbage; break;
      case spv::OpLabel: block_ = inst[1]; break;
      case spv::OpFunctionParameter: values_[inst[2]] = argument_; break;
      case spv::OpStore: Cell(values_[inst[1]]) = values_[inst[2]]; break;
      case spv::OpAtomicStore: Cell(values_[inst[1]]) = values_[inst[4]]; break;
      case spv::OpBranch: GoTo(inst[1]); break;
      case spv::OpBranchConditional: GoTo(inst[values_[inst[1]] != 0 ? 2 : 3]); break;
      case spv::OpSwitch: GoTo(CaseOf(inst)); break;
      case spv::OpReturn: Return(0); break;
      case spv::OpReturnValue: Return(values_[inst[1]]); break;
      case spv::OpUnreachable: throw std::runtime_error("OpUnreachable was reached");
      case spv::OpFunctionCall:
        calls_.push_back({inst[2], at_, block_});
        argument_ = inst.size() > 4 ? values_[inst[4]] : 0;
        at_ = places_[inst[3]];
        break;
      default: values_[inst[2]] = Compute(inst) & (IsWide(inst[2]) ? ~uint64_t{0} : 0xFFFFFFFF);
    }
  }

  uint64_t Compute(std::span<const uint32_t> inst) {
    const auto operand = [&](uint32_t position) { return values_[inst[3 + position]]; };
    switch (OpOf(inst)) {
      case spv::OpAtomicLoad:
      case spv::OpLoad: return Cell(operand(0));
      case spv::OpAccessChain: return operand(0) + values_[inst.back()];
      case spv::OpUConvert: return operand(0);
      case spv::OpGroupNonUniformIAdd: return values_[inst.back()];
      case spv::OpIAdd: return operand(0) + operand(1);
      case spv::OpIMul: return operand(0) * operand(1);
      case spv::OpUDiv: return operand(0) / operand(1);
      case spv::OpUMod: return operand(0) % operand(1);
      case spv::OpBitwiseAnd: return operand(0) & operand(1);
      case spv::OpBitwiseOr: return operand(0) | operand(1);
      case spv::OpBitwiseXor: return operand(0) ^ operand(1);
      case spv::OpShiftRightLogical: return operand(0) >> operand(1);
      case spv::OpShiftLeftLogical: return operand(0) << operand(1);
      case spv::OpIEqual: return operand(0) == operand(1) ? 1 : 0;
      case spv::OpINotEqual: return operand(0) != operand(1) ? 1 : 0;
      case spv::OpULessThan: return operand(0) < operand(1) ? 1 : 0;
      case spv::OpUGreaterThanEqual: return operand(0) >= operand(1) ? 1 : 0;
      case spv::OpLogicalAnd: return operand(0) & operand(1);
      case spv::OpLogicalOr: return operand(0) | operand(1);
      case spv::OpLogicalNot: return operand(0) ^ 1;
      case spv::OpSelect: return operand(operand(0) != 0 ? 1 : 2);
      default: throw std::runtime_error(Cat("cannot run opcode ", OpOf(inst)));
    }
  }

  const Words& words_;
  std::vector<uint64_t>& shared_;
  std::vector<uint64_t> values_;
  std::vector<uint64_t> cells_;
  std::vector<uint32_t> places_;  // Where each id is defined.
  std::vector<Call> calls_;
  uint64_t argument_ = 0;
  uint32_t entry_ = 0;
  uint32_t at_ = 0;
  uint32_t block_ = 0;
  uint32_t steps_ = 0;
};

}  // namespace

void RunFlowModule(const Words& module, Words& buffer) {
  std::vector<uint64_t> shared(kFlowInvocations, kGarbage);
  shared.insert(shared.end(), buffer.begin(), buffer.end());
  std::vector<Machine> machines;
  machines.reserve(kFlowInvocations);
  for (uint32_t i = 0; i < kFlowInvocations; ++i) machines.emplace_back(module, shared, i);
  for (uint32_t barrier = 1; barrier != 0;) {
    barrier = machines[0].Run();
    for (Machine& machine : std::span(machines).subspan(1)) {
      if (machine.Run() != barrier) throw std::runtime_error("an invocation misses a barrier");
    }
  }
  std::copy(shared.begin() + kFlowInvocations, shared.end(), buffer.begin());
}

}  // namespace spvlegal::test
