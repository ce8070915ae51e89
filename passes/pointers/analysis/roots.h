// A pointer is a root, which is a variable, and a byte offset. Casts change neither. With device addresses, all the
// memory that they lead to is one more root, in which a pointer has an address in place of an offset.
#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_ROOTS_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_ROOTS_H_

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/ir/inst.h"
#include "core/ir/module.h"

namespace spvlegal {

// Also the root's tag at run time. 0 is no root.
using RootId = uint32_t;
// An interned set of roots. 0 is the empty one.
using RootSet = uint32_t;

struct Root {
  Inst* variable = nullptr;
  // What offset 0 points to. For an array of buffers that is one buffer, and a slot says which.
  Inst* type = nullptr;
  // Of a local variable. All copies of the function share the root, since no two of them run at once.
  const Function* owner = nullptr;
  RootSet alone = 0;
  bool is_buffer_array = false;
  bool is_handle = false;
  // Its address may be stored or turned into an integer.
  bool escapes = false;
  // Of a program-scope variable: the program may write to it.
  bool is_written = false;
};

class Roots {
 public:
  RootId Of(Inst* variable);
  // Before any other root.
  void AddDeviceMemory(Module& module);
  // 0 without device addresses.
  RootId device() const { return device_; }
  bool HasDevice(RootSet set) const { return set != 0 && sets_[set].front() == device_; }
  bool IsOnlyDevice(RootSet set) const { return HasDevice(set) && sets_[set].size() == 1; }
  Root& operator[](RootId id) { return roots_[id]; }
  // Above every id.
  uint32_t size() const { return static_cast<uint32_t>(roots_.size()); }

  // In ascending order.
  std::span<const RootId> Members(RootSet set) const { return sets_[set]; }
  RootSet Union(RootSet a, RootSet b);
  RootSet Intern(const std::vector<RootId>& members);
  // The type of one buffer, if the set has an array of buffers.
  Inst* BufferElement(RootSet set) const { return buffer_elements_[set]; }
  // Whether all members are variables of handles.
  bool AreHandles(RootSet set) const;
  void MarkEscaping(RootSet set);

 private:
  std::deque<Root> roots_ = {Root()};
  RootId device_ = 0;
  InstMap<RootId> ids_;
  std::vector<std::span<const RootId>> sets_ = {{}};
  std::vector<Inst*> buffer_elements_ = {nullptr};
  std::vector<bool> escaped_sets_ = {true};
  std::map<std::vector<RootId>, RootSet> set_ids_;
  std::unordered_map<uint64_t, RootSet> unions_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_ROOTS_H_
