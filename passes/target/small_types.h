#ifndef SPVLEGAL_PASSES_TARGET_SMALL_TYPES_H_
#define SPVLEGAL_PASSES_TARGET_SMALL_TYPES_H_

#include <array>
#include <cstdint>

#include "core/ir/inst.h"
#include "passes/target/requirements.h"

namespace spvlegal {

// 8- and 16-bit types have one capability for arithmetic, and others for each kind of memory that holds them. Those
// for memory also allow a scalar or vector to be loaded, stored, copied and converted in width.
class SmallTypes {
 public:
  // clvk enables the features for memory, but takes only the capabilities for arithmetic, which cover memory too.
  SmallTypes(Requirements& requirements, bool for_clvk) : requirements_(requirements), for_clvk_(for_clvk) {}

  // Each type after its parts.
  void NoteType(const Inst* type, const Inst* where);
  bool any() const { return any_; }
  // Code or a constant, after its types.
  void NoteValue(const Inst* inst, const Inst* where);
  // Memory of a variable, or behind a buffer device address.
  void NoteMemory(spv::StorageClass storage, Inst* pointee, const Inst* where);
  // Asks for arithmetic on the types that no storage capability declares.
  void Finish();

 private:
  void NeedArithmetic(uint8_t kinds, const Inst* where);

  Requirements& requirements_;
  bool for_clvk_;
  InstMap<uint8_t> kinds_;
  InstMap<uint8_t> reached_;  // The same, and what lies behind pointers other than forward ones.
  bool any_ = false;
  uint8_t declared_ = 0;
  uint8_t stored_ = 0;
  std::array<const Inst*, 3> first_uses_ = {};
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_SMALL_TYPES_H_
