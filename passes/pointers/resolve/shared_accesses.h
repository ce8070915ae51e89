#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_SHARED_ACCESSES_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_SHARED_ACCESSES_H_

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "passes/pointers/analysis/points_to.h"
#include "passes/pointers/resolve/pointer_user.h"

namespace spvlegal {

// A switch over the roots at each access would make the output as large as their product. So accesses that are alike,
// and have many roots, call one routine with their tag, their offset and their data, and only that has the switch.
class SharedAccesses {
 public:
  SharedAccesses(Module& module, PointsTo& points_to) : module_(module), points_to_(points_to), b_(module) {}

  // Of the users in one function, replaces those by calls that should be, and adds the one in each new routine.
  void Share(std::vector<PointerUser>& users);

 private:
  using Key = std::vector<uint64_t>;
  using OperandVisitor = std::function<void(Inst* inst, uint32_t position)>;

  // Users that one routine can serve.
  struct Group {
    Key kind;
    RootSet roots = 0;                // Of the use that has the most.
    std::vector<Congruence> offsets;  // By use.
    std::vector<const PointerUser*> members;

    Key RoutineKey() const;
  };

  size_t WidestUse(const PointerUser& user) const;
  size_t Width(const PointerUser& user) const;
  bool PassesAddress(const PointerUse& use) const;
  bool CanShare(const PointerUser& user);
  bool CanMove(Inst* inst) const;
  bool TakesAnyOffset(RootSet set);
  void ForEachData(Inst* inst, const OperandVisitor& visit) const;
  void Describe(const Inst* inst, Key& key) const;
  Key KindOf(const PointerUser& user, bool joins_offsets) const;
  std::vector<Group> FormGroups(std::span<const PointerUser* const> users, bool joins_offsets);
  void FindArguments(const PointerUser& user, const Group& group);
  Inst* CopyIntoRoutine(const Inst* inst, std::span<Inst* const>& parameters);
  PointerUser NewRoutine(const Group& group);

  Module& module_;
  PointsTo& points_to_;
  Builder b_;
  std::map<Key, Function*> routines_;
  std::map<Key, std::vector<Congruence>> joined_offsets_;
  std::unordered_map<RootSet, bool> takes_any_offset_;
  std::vector<Operand> arguments_;
  // The cases of the switches over many roots: as they would be in place, and as they are in routines.
  uint64_t cases_in_place_ = 0;
  uint64_t cases_in_routines_ = 0;
  uint64_t user_count_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_SHARED_ACCESSES_H_
