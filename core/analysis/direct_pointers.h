#ifndef SPVLEGAL_CORE_ANALYSIS_DIRECT_POINTERS_H_
#define SPVLEGAL_CORE_ANALYSIS_DIRECT_POINTERS_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// Finds the pointers and handles that are used only as Vulkan allows, so that passes pay for the others alone.
//
// A variable, the access chains into it, the handles loaded from it and the parameters that receive it form a
// family. The family is direct if no member is cast, compared, stored, returned, merged by a phi or a select, or
// passed as anything but a whole Function variable that no other argument of the call aliases.
class DirectPointers {
 public:
  // `may_be_direct` can rule out a variable whatever its uses. Blocks must follow their dominators.
  DirectPointers(const Module& module, const std::function<bool(const Inst* variable)>& may_be_direct);

  // A dense number for a direct family; 0 for any other value.
  uint32_t FamilyOf(const Inst* value) const { return families_[nodes_.Get(value)].leader; }
  uint32_t family_count() const { return static_cast<uint32_t>(families_.size()); }
  bool IsDirect(const Inst* value) const { return FamilyOf(value) != 0; }
  bool AllDirect() const { return all_direct_; }
  // Whether a function may change a variable of this direct family through a parameter.
  bool IsWrittenByCallee(const Inst* value) const { return families_[FamilyOf(value)].written_by_callee; }

 private:
  struct Node {
    uint32_t leader = 0;
    const Inst* origin = nullptr;  // A variable or a parameter.
    bool written_by_callee = false;
  };

  void AddNode(const Inst* origin, bool may_be_direct);
  uint32_t Find(uint32_t node);
  void Unite(uint32_t a, uint32_t b);
  void Visit(const Inst* inst);
  void VisitAccess(const Inst* inst, const Inst* value_type);
  void VisitCall(const Inst* call);
  void VisitOther(const Inst* inst);
  void NoteWrite(uint32_t node);
  void Escape(const Inst* inst);
  spv::StorageClass StorageOfNode(uint32_t node) const;

  InstMap<uint32_t> nodes_;
  std::vector<Node> families_ = {{}};  // Node 0 leads everything that is not direct.
  std::vector<const Inst*> last_call_;
  bool all_direct_ = true;
};

// Whether the program can never write to a variable: inputs, uniform blocks, push constants, constant tables.
bool IsReadOnly(const Inst* variable);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_DIRECT_POINTERS_H_
