#include "passes/pointers/analysis/roots.h"

#include <algorithm>
#include <iterator>

#include "passes/pointers/resources.h"

namespace spvlegal {

RootId Roots::Of(Inst* variable) {
  if (const RootId known = ids_.Get(variable)) return known;
  const RootId id = ids_[variable] = size();
  roots_.push_back(
      {variable, ContentType(variable), variable->function(), 0, IsBufferArray(variable), IsHandleVariable(variable)});
  roots_.back().alone = Intern({id});
  return id;
}

void Roots::AddDeviceMemory(Module& module) {
  // It is in no list of the module, and no code names it.
  constexpr spv::StorageClass kStorage = spv::StorageClassPhysicalStorageBuffer;
  device_ = Of(module.NewInst(spv::OpVariable, module.PointerType(kStorage, module.U32Type()), {Lit(kStorage)}));
}

RootSet Roots::Intern(const std::vector<RootId>& members) {
  if (members.empty()) return 0;
  const auto [entry, is_new] = set_ids_.try_emplace(members, static_cast<RootSet>(sets_.size()));
  if (is_new) {
    sets_.emplace_back(entry->first);
    const auto array = std::ranges::find_if(members, [&](RootId id) { return roots_[id].is_buffer_array; });
    buffer_elements_.push_back(array == members.end() ? nullptr : roots_[*array].type);
    escaped_sets_.push_back(false);
  }
  return entry->second;
}

RootSet Roots::Union(RootSet a, RootSet b) {
  if (a == b || a == 0 || b == 0) return std::max(a, b);
  const auto [entry, is_new] = unions_.try_emplace((uint64_t{std::min(a, b)} << 32) | std::max(a, b));
  if (is_new) {
    std::vector<RootId> members;
    std::ranges::set_union(sets_[a], sets_[b], std::back_inserter(members));
    entry->second = Intern(members);
  }
  return entry->second;
}

bool Roots::AreHandles(RootSet set) const {
  return std::ranges::all_of(sets_[set], [&](RootId id) { return roots_[id].is_handle; });
}

void Roots::MarkEscaping(RootSet set) {
  if (escaped_sets_[set]) return;
  escaped_sets_[set] = true;
  for (const RootId id : sets_[set]) roots_[id].escapes = true;
}

}  // namespace spvlegal
