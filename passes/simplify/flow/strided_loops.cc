#include "passes/simplify/flow/strided_loops.h"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/debug_info.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr int kRoundsInBatch = 4;
// A longer round hides the wait by itself, and its copies would cost registers.
constexpr size_t kLongestRound = 48;
// Of a constant step: the size of a small workgroup.
constexpr int64_t kSmallestStride = 32;

// A loop that has no branches but its tests.
struct Loop {
  struct Test {
    Inst* condition;
    bool leaves_if_true;
  };

  Block* header;
  Block* latch = nullptr;
  std::vector<Inst*> phis;
  std::vector<Inst*> code;  // Of one round, without phis and branches.
  std::vector<Test> tests;
  std::unordered_set<const Inst*> steering;  // The phis and code that the tests depend on, in any round.

  uint32_t BackIndex(const Inst* phi) const { return PhiOp(phi)[0].block == latch ? 0 : 1; }
  PhiOp::Incoming Start(const Inst* phi) const { return PhiOp(phi)[1 - BackIndex(phi)]; }
  Inst* Next(const Inst* phi) const { return PhiOp(phi)[BackIndex(phi)].value; }
  bool Defines(const Inst* value) const { return value->block() == header || std::ranges::count(code, value) != 0; }
};

std::optional<Loop> AsStraightLoop(Block* header) {
  const MergeOp merge(header->merge());
  Loop loop = {header};
  size_t size = 0;
  for (Block* block = header; !loop.latch;) {
    if (block == merge.merge_block() || (block != header && block->merge())) return std::nullopt;
    for (Inst* inst : block->insts()) {
      const bool is_phi = inst->op() == spv::OpPhi;
      if (++size > kLongestRound || (is_phi && (block != header || PhiOp(inst).count() != 2))) return std::nullopt;
      if (inst != block->merge() && inst != block->terminator()) (is_phi ? loop.phis : loop.code).push_back(inst);
    }
    const Inst* exit = block->terminator();
    Block* next = exit->op() == spv::OpBranch ? BranchOp(exit).target() : nullptr;
    if (exit->op() == spv::OpBranchConditional) {
      const ConditionalOp test(exit);
      const bool leaves_if_true = test.if_true() == merge.merge_block();
      if (!leaves_if_true && test.if_false() != merge.merge_block()) return std::nullopt;
      loop.tests.push_back({test.condition(), leaves_if_true});
      next = leaves_if_true ? test.if_false() : test.if_true();
    }
    if (!next) return std::nullopt;
    if (next == header) loop.latch = block;
    block = next;
  }
  return loop;
}

// A variable, or a part of one at constant indices.
bool IsFixedPlace(const Inst* pointer) {
  if (!IsAccessChain(pointer->op())) return pointer->op() == spv::OpVariable;
  const auto is_constant = [](Operand index) { return ConstantBits(index.id()).has_value(); };
  return ChainOp(pointer).base()->op() == spv::OpVariable &&
         std::ranges::all_of(ChainOp(pointer).indices(), is_constant);
}

// Whether it may run for a round that never comes. Floats are out, since two copies could be rounded differently.
bool MayRunAhead(const Inst* inst) {
  Inst* type = ScalarOf(inst->type());
  if (!IsInt(type) && !IsBool(type) && !IsDeviceAddress(type)) return IsFixedPlace(inst);
  const Effects effects = EffectsOf(inst);
  if (effects.is_observable) return false;
  if (inst->op() != spv::OpLoad) return !effects.reads && !effects.may_fault;
  const spv::StorageClass storage = StorageOf(AccessedPointer(inst)->type());
  return (storage == spv::StorageClassPushConstant || storage == spv::StorageClassInput) &&
         IsFixedPlace(AccessedPointer(inst));
}

// False if a test depends on something that must not run ahead.
bool FindSteering(Loop& loop) {
  std::vector<const Inst*> work;
  const auto add = [&](const Inst* value) {
    if (loop.Defines(value) && loop.steering.insert(value).second) work.push_back(value);
  };
  for (const Loop::Test& test : loop.tests) add(test.condition);
  while (!work.empty()) {
    const Inst* inst = work.back();
    work.pop_back();
    if (!MayRunAhead(inst)) return false;
    for (const Operand& operand : inst->operands()) {
      if (operand.is_id()) add(operand.id());
    }
  }
  return true;
}

const Inst* WithoutConversion(const Inst* value) {
  return value->op() == spv::OpUConvert || value->op() == spv::OpSConvert ? SourceOf(value) : value;
}

// Whether a counter shares its range with other invocations. Any other is the driver's to unroll.
bool HasStride(const Loop& loop) {
  return std::ranges::any_of(loop.phis, [&](const Inst* phi) {
    const Inst* next = WithoutConversion(loop.Next(phi));
    if (!loop.steering.contains(phi) || next->op() != spv::OpIAdd) return false;
    const bool is_left = WithoutConversion(BinaryOp(next).left()) == phi;
    if (!is_left && WithoutConversion(BinaryOp(next).right()) != phi) return false;
    const std::optional<int64_t> step = SignedConstant(is_left ? BinaryOp(next).right() : BinaryOp(next).left());
    return !step || (*step >= kSmallestStride && !IsConstant(loop.Start(phi).value));
  });
}

bool IsInBuffer(const Inst* pointer) {
  if (!IsPointer(pointer->type())) return false;
  const spv::StorageClass storage = StorageOf(pointer->type());
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassPhysicalStorageBuffer ||
         storage == spv::StorageClassUniform;
}

// Whether the next round's loads can start before this is done. A call or a barrier also ties invocations together.
bool LetsLoadsPass(const Inst* inst) {
  const Effects effects = EffectsOf(inst);
  if (effects.is_convergent) return false;
  if (!effects.is_observable) return true;
  if (inst->op() != spv::OpStore && !IsAtomic(inst->op())) return false;
  const Inst* root = AccessedPointer(inst);
  if (IsAccessChain(root->op())) root = ChainOp(root).base();
  return !IsInBuffer(root) || (root->op() == spv::OpVariable && !root->Has(spv::DecorationAliased));
}

bool WaitsForBuffer(const Loop& loop) {
  return std::ranges::any_of(loop.code, [&](const Inst* inst) {
    return inst->op() == spv::OpLoad && IsInBuffer(AccessedPointer(inst)) && loop.Defines(AccessedPointer(inst));
  });
}

// The old header becomes that of the new loop, since branches and merge instructions outside name it.
class Batcher {
 public:
  Batcher(Module& module, const Loop& loop) : module_(module), loop_(loop), b_(module) {}

  void Run() {
    Block* header = loop_.header;
    Block* body = b_.Before(header->merge()).NewBlock();
    Block* latch = b_.AtEnd(body).NewBlock();
    Block* exit = b_.AtEnd(latch).NewBlock();
    Block* rest = b_.AtEnd(exit).NewBlock();
    MoveHeaderTo(rest);
    b_.AtEnd(exit).Emit(spv::OpBranch, nullptr, {rest});
    b_.AtEnd(latch).Emit(spv::OpBranch, nullptr, {header});
    b_.AtEnd(header);
    for (Inst* phi : loop_.phis) {
      const PhiOp::Incoming start = loop_.Start(phi);
      phis_.push_back(b_.Emit(spv::OpPhi, phi->type(), {start.value, start.block, start.value, latch}));
      phis_.back()->set_attributes(phi->attributes());
      phi->set_operand(start.position, phis_.back());
      phi->set_operand(start.position + 1, exit);
    }
    Inst* all_go_on = TestAhead();
    b_.Emit(spv::OpLoopMerge, nullptr, {exit, latch, Lit(spv::LoopControlMaskNone)});
    b_.Emit(spv::OpBranchConditional, nullptr, {all_go_on, body, exit});
    b_.AtEnd(body);
    RunRounds();
    b_.Emit(spv::OpBranch, nullptr, {latch});
  }

 private:
  void MoveHeaderTo(Block* rest) {
    Block* header = loop_.header;
    for (Inst* inst : header->insts()) rest->Insert(inst);
    if (loop_.latch == header) loop_.latch = rest;
    for (const Inst* naming : {loop_.latch->terminator(), rest->merge()})
      std::ranges::replace(naming->operands(), Operand(header).key(), Operand(rest), &Operand::key);
    rest->ForEachSuccessor([&](const Block* target) { RetargetPhis(target, header, rest); });
    // It has few rounds left. This also keeps a second run of the optimizer away.
    rest->merge()->set_operand(MergeOp::kLoopControl, Lit(spv::LoopControlDontUnrollMask));
  }

  // These copies have no decorations: past the last round a sum may wrap, whatever NoSignedWrap said.
  Inst* TestAhead() {
    Inst* all = nullptr;
    std::vector<Inst*> carried = phis_;
    for (int round = 0; round < kRoundsInBatch; ++round) {
      StartRound(carried);
      for (const Inst* inst : loop_.code) {
        if (loop_.steering.contains(inst)) Copy(inst);
      }
      for (const Loop::Test& test : loop_.tests) {
        Inst* goes_on = Copied(test.condition);
        if (test.leaves_if_true) goes_on = b_.Unary(spv::OpLogicalNot, goes_on);
        all = all ? b_.Binary(spv::OpLogicalAnd, all, goes_on) : goes_on;
      }
      EndRound(carried);
    }
    return all;
  }

  void RunRounds() {
    std::vector<Inst*> carried = phis_;
    std::vector<Inst*> code;
    for (int round = 0; round < kRoundsInBatch; ++round) {
      StartRound(carried);
      code.clear();
      for (const Inst* inst : loop_.code) {
        code.push_back(Copy(inst));
        code.back()->set_attributes(inst->attributes());
        code.back()->set_location(inst->location());
      }
      CopyDebugValues(module_, code, [this](Inst* value) { return Copied(value); });
      EndRound(carried);
    }
    for (size_t i = 0; i < phis_.size(); ++i) phis_[i]->set_operand(PhiOp(phis_[i])[1].position, carried[i]);
  }

  void StartRound(std::span<Inst* const> carried) {
    for (size_t i = 0; i < carried.size(); ++i) copies_[loop_.phis[i]] = carried[i];
  }

  void EndRound(std::span<Inst*> carried) const {
    for (size_t i = 0; i < carried.size(); ++i) carried[i] = Copied(loop_.Next(loop_.phis[i]));
  }

  Inst* Copy(const Inst* inst) {
    Inst* copy = b_.Emit(inst->op(), inst->type(), inst->operands());
    for (Operand& operand : copy->operands()) {
      if (operand.is_id()) operand = Copied(operand.id());
    }
    return copies_[inst] = copy;
  }

  Inst* Copied(Inst* value) const {
    const auto found = copies_.find(value);
    return found == copies_.end() ? value : found->second;
  }

  Module& module_;
  Loop loop_;
  Builder b_;
  std::vector<Inst*> phis_;  // Of the new loop.
  std::unordered_map<const Inst*, Inst*> copies_;
};

}  // namespace

bool BatchStridedLoops(Module& module, Function& function) {
  bool changed = false;
  for (Block* block : function.blocks()) {
    // Any other control forbids this, or says something about the rounds that would no longer hold.
    const Inst* merge = block->merge();
    if (!Is(merge, spv::OpLoopMerge) || (MergeOp(merge).loop_control() & ~spv::LoopControlUnrollMask) != 0) continue;
    std::optional<Loop> loop = AsStraightLoop(block);
    if (!loop || !WaitsForBuffer(*loop) || !std::ranges::all_of(loop->code, LetsLoadsPass)) continue;
    if (!FindSteering(*loop) || !HasStride(*loop)) continue;
    Batcher(module, *loop).Run();
    changed = true;
  }
  return changed;
}

}  // namespace spvlegal
