#include "passes/simplify/memory/known_memory.h"

#include <algorithm>

#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Each access is compared with all that is known.
constexpr size_t kMostKnown = 16;

// Others may change it at any time, or are to see each store.
bool IsSharedOpenly(const Inst* inst) {
  return std::ranges::any_of(inst->decorations(), [](const Decoration& each) {
    return each.kind == spv::DecorationVolatile || each.kind == spv::DecorationCoherent;
  });
}

bool IsLocal(spv::StorageClass storage) {
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

bool IsInDeviceMemory(spv::StorageClass storage) {
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform ||
         storage == spv::StorageClassPhysicalStorageBuffer;
}

bool AreApartInOneObject(const Inst* a, const Inst* b, const Inst* base) {
  for (const Inst* pointer : {a, b}) {
    if (pointer != base && ChainOp(pointer).base() != base) return false;
  }
  const std::span<const Operand> first = IndicesOf(a);
  const std::span<const Operand> second = IndicesOf(b);
  for (size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (first[i].id() == second[i].id()) continue;
    // Two descriptors of an array may be views of one buffer.
    if (i == 0 && IsInDeviceMemory(StorageOf(base->type())) && IsArray(Pointee(base->type()))) return false;
    const std::optional<int64_t> one = SignedConstant(first[i].id());
    const std::optional<int64_t> other = SignedConstant(second[i].id());
    if (one && other && one != other) return true;
  }
  return false;
}

// Producers leave out Aliased where their language allows overlap, so only Restrict is believed.
bool MayOverlap(Inst* a, Inst* b) {
  const spv::StorageClass storage = StorageOf(a->type());
  const bool are_buffers = IsInDeviceMemory(storage) && IsInDeviceMemory(StorageOf(b->type()));
  if (storage != StorageOf(b->type()) && !are_buffers) return false;
  const Inst* first = BaseOf(a);
  const Inst* second = BaseOf(b);
  if (first == second) return !AreApartInOneObject(a, b, first);
  if (first->op() != spv::OpVariable || second->op() != spv::OpVariable) return true;
  if (!are_buffers) return !IsLocal(storage) && IsBlock(Pointee(first->type()));
  if (first->DecorationValue(spv::DecorationBinding) == second->DecorationValue(spv::DecorationBinding)) return true;
  return !first->Has(spv::DecorationRestrict) || !second->Has(spv::DecorationRestrict);
}

}  // namespace

Inst* BaseOf(Inst* pointer) {
  while (IsAccessChain(pointer->op())) pointer = ChainOp(pointer).base();
  return pointer;
}

std::span<const Operand> IndicesOf(const Inst* pointer) {
  return IsAccessChain(pointer->op()) ? ChainOp(pointer).indices() : std::span<Operand>();
}

KnownMemory::KnownMemory(const Module& module)
    : has_ray_stage_(std::ranges::any_of(module.entry_points, TracesRays, &EntryPoint::model)),
      is_shared_(IsSharedOpenly) {}

void KnownMemory::Start(size_t block_count) {
  known_.clear();
  at_ends_.clear();
  ends_.assign(block_count, {});
}

void KnownMemory::Enter(std::span<const uint32_t> sources) {
  known_.clear();
  if (sources.empty() || !std::ranges::all_of(sources, [&](uint32_t source) { return ends_[source].was_left; })) return;
  const auto end_of = [&](uint32_t source) {
    return std::span(at_ends_).subspan(ends_[source].start, ends_[source].size);
  };
  for (const Known& known : end_of(sources[0])) {
    const auto agrees = [&](uint32_t source) {
      return std::ranges::any_of(end_of(source), [&](const Known& other) {
        return other.pointer == known.pointer && other.value == known.value;
      });
    };
    if (std::ranges::all_of(sources.subspan(1), agrees)) known_.push_back(known);
  }
}

void KnownMemory::Leave(uint32_t block) {
  NoteRead();
  ends_[block] = {static_cast<uint32_t>(at_ends_.size()), static_cast<uint32_t>(known_.size()), true};
  at_ends_.insert(at_ends_.end(), known_.begin(), known_.end());
}

void KnownMemory::NoteRead() {
  for (Known& known : known_) known.unread_store = nullptr;
}

bool KnownMemory::IsSteady(const Inst* load) {
  const Inst* base = BaseOf(AccessedPointer(load));
  if (base->op() != spv::OpVariable || IsSharedOpenly(base) || MemoryOperandsOf(load).flags != 0) return false;
  switch (StorageOf(base)) {
    case spv::StorageClassUniformConstant:
    case spv::StorageClassPushConstant: return true;
    case spv::StorageClassUniform: return InnermostElement(Pointee(base->type()))->Has(spv::DecorationBlock);
    // Demotion changes one built-in, and tracing a ray several.
    case spv::StorageClassInput:
      return !has_ray_stage_ && base->DecorationValue(spv::DecorationBuiltIn) != spv::BuiltInHelperInvocation;
    default: return false;
  }
}

bool KnownMemory::IsTracked(const Inst* access) {
  const Inst* base = BaseOf(AccessedPointer(access));
  if (!IsPointer(base->type()) || MemoryOperandsOf(access).flags != 0 || IsSharedOpenly(base)) return false;
  const spv::StorageClass storage = StorageOf(base->type());
  if (IsLocal(storage)) return true;
  // A pointer of another origin does not show how its variable is decorated.
  const bool shows_decorations = base->op() == spv::OpVariable || storage == spv::StorageClassPhysicalStorageBuffer;
  return shows_decorations && base->op() != spv::OpFunctionParameter && !is_shared_(Pointee(base->type())) &&
         (IsInDeviceMemory(storage) || storage == spv::StorageClassWorkgroup);
}

void KnownMemory::Remember(const Known& known) {
  if (known_.size() == kMostKnown) known_.erase(known_.begin());
  known_.push_back(known);
}

Inst* KnownMemory::Load(Inst* load) {
  Inst* pointer = AccessedPointer(load);
  if (!IsTracked(load)) {
    // It may be what orders the others.
    const bool is_plain = MemoryOperandsOf(load).flags == 0 && IsPointer(pointer->type()) &&
                          !IsInDeviceMemory(StorageOf(pointer->type())) &&
                          StorageOf(pointer->type()) != spv::StorageClassWorkgroup;
    if (!is_plain) Forget();
    return nullptr;
  }
  const auto found = std::ranges::find(known_, pointer, &Known::pointer);
  if (found != known_.end() && found->value) return found->value->Current();
  if (found != known_.end()) known_.erase(found);
  for (Known& known : known_) {
    if (known.unread_store && MayOverlap(known.pointer, pointer)) known.unread_store = nullptr;
  }
  Remember({pointer, load, nullptr});
  return nullptr;
}

bool KnownMemory::Store(Inst* store) {
  Inst* pointer = AccessedPointer(store);
  Inst* value = StoreOp(store).value();
  if (!IsTracked(store)) {
    const bool is_output = IsPointer(pointer->type()) && StorageOf(pointer->type()) == spv::StorageClassOutput;
    if (!is_output) Forget();
    return false;
  }
  const spv::StorageClass storage = StorageOf(pointer->type());
  Inst* dead = nullptr;
  if (const auto found = std::ranges::find(known_, pointer, &Known::pointer); found != known_.end()) {
    const bool changes_nothing = IsLocal(storage) && found->value->Current() == value;
    dead = changes_nothing ? store : found->unread_store;
  }
  if (dead != store) {
    std::erase_if(known_, [&](const Known& known) { return MayOverlap(known.pointer, pointer); });
    // Past the end of a robust buffer, a load does not give what was stored.
    const bool may_be_lost = storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform;
    Remember({pointer, may_be_lost ? nullptr : value, store});
  }
  if (dead) dead->Erase();
  return dead != nullptr;
}

}  // namespace spvlegal
