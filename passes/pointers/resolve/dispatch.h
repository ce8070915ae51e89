#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_DISPATCH_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_DISPATCH_H_

#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "passes/pointers/access.h"
#include "passes/pointers/analysis/points_to.h"
#include "passes/pointers/resolve/pointer_user.h"
#include "passes/pointers/resolve/shared_accesses.h"

namespace spvlegal {

// Binds the instructions that use pointers and handles to roots. Where a tag decides, that takes a switch with one
// copy of the instruction per root.
class Dispatcher {
 public:
  using PointerOf = std::function<Pointer(Inst*)>;

  Dispatcher(PassContext& context, PointsTo& points_to, Builder& builder, Accesses& accesses)
      : context_(context), module_(context.module()), points_to_(points_to), b_(builder), accesses_(accesses) {}

  // `original` is the function that `user` is in, or that its function is a copy of.
  void Add(Inst* user, const Function* original, const PointerOf& pointer_of);
  // Builds the switches. This splits blocks, so it waits until the function's phis are complete.
  void Finish();
  // Reports a handle that nothing sets, if every invocation uses it.
  void ReportUnsetResources() const;

 private:
  struct UnsetUse {
    const Block* block;
    LocationId location;
  };

  using Use = PointerUse;
  using User = PointerUser;
  // A set of roots, and all about an instruction that decides which of them it can use.
  using Demand = std::tuple<RootSet, spv::Op, const Inst*, bool, bool>;

  bool CollectUses(Inst* inst, const PointerOf& pointer_of, User& user);
  bool FindCandidates(const Inst* inst, const Inst* operand, Use& use, const Inst* user);
  RootSet FittingRoots(const Inst* inst, const Fact& fact, const Inst* handle_type, const Inst* user);
  void CheckStaticIsOnlyRead(const Inst* variable, const Inst* user);
  bool CanWrite(const Root& root, const Inst* store, bool may_skip_read_only);
  Inst* Choose(User& user, size_t position);
  Inst* Switch(User& user, size_t position);
  Inst* EvaluateAll(User& user, size_t position);
  Inst* Bind(Inst* inst, const User& user, size_t& position);
  Inst* LoadHandle(Inst* type, const Use& use);
  Inst* Clone(const Inst* inst);
  void Record(Inst* inst, uint32_t operand, const Use& use, const Function* original);

  PassContext& context_;
  Module& module_;
  PointsTo& points_to_;
  Builder& b_;
  Accesses& accesses_;
  SharedAccesses shared_{module_, points_to_};
  std::map<Demand, RootSet> fitting_roots_;
  std::vector<RootId> fitting_;
  User scratch_;
  std::vector<User> waiting_;
  std::vector<UnsetUse> unset_uses_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_DISPATCH_H_
