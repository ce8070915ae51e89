#include "passes/simplify/values/numbering.h"

#include <algorithm>
#include <utility>

namespace spvlegal {
namespace {

constexpr size_t kFirstSize = 64;

uint64_t HashOf(const Inst* inst) {
  const auto mix = [](uint64_t hash, uint64_t word) { return (hash ^ word) * 0x9E3779B97F4A7C15U; };
  uint64_t hash = mix(inst->op(), uint64_t{inst->type()->index()} << 16);
  for (const Operand& operand : inst->operands())
    hash = mix(hash ^ (hash >> 32), operand.is_id() ? operand.id()->index() : operand.literal());
  return hash >> 32;
}

bool HaveSameOperands(std::span<const Operand> a, std::span<const Operand> b) {
  return std::ranges::equal(a, b, {}, &Operand::key, &Operand::key);
}

// A decoration may make a result less exact, or undefined.
bool AreEqual(const Inst* a, const Inst* b) {
  const auto is_same = [](const Decoration& x, const Decoration& y) {
    return x.kind == y.kind && HaveSameOperands(x.operands, y.operands);
  };
  return a->op() == b->op() && a->type() == b->type() && HaveSameOperands(a->operands(), b->operands()) &&
         std::ranges::equal(a->decorations(), b->decorations(), is_same);
}

}  // namespace

void ValueNumbering::Start(const DominatorTree* dominators) {
  dominators_ = dominators;
  entries_.assign(kFirstSize, {});
  count_ = 0;
}

ValueNumbering::Entry& ValueNumbering::EntryFor(const Inst* inst, uint64_t hash) {
  for (size_t position = hash;; ++position) {
    Entry& entry = entries_[position & (entries_.size() - 1)];
    if (!entry.inst || (inst && entry.hash == hash && AreEqual(entry.inst, inst))) return entry;
  }
}

void ValueNumbering::Grow() {
  const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(4 * entries_.size()));
  for (const Entry& entry : old) {
    if (entry.inst) EntryFor(nullptr, entry.hash) = entry;
  }
}

Inst* ValueNumbering::Find(Inst* inst) {
  if (2 * count_ >= entries_.size()) Grow();
  const uint64_t hash = HashOf(inst);
  Entry& entry = EntryFor(inst, hash);
  const Block* home = entry.inst && entry.inst != inst ? entry.inst->block() : nullptr;
  if (home && (!dominators_ || dominators_->Dominates(home->number(), inst->block()->number()))) return entry.inst;
  count_ += entry.inst ? 0 : 1;
  entry = {inst, hash};
  return nullptr;
}

}  // namespace spvlegal
