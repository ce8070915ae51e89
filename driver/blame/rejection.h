#ifndef SPVLEGAL_DRIVER_BLAME_REJECTION_H_
#define SPVLEGAL_DRIVER_BLAME_REJECTION_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/ir/module.h"
#include "core/khronos/khronos.h"

namespace spvlegal::blame {

// What spirv-val rejects in a module, in terms of the IR.
class Rejection {
 public:
  Rejection(Module& module, const khronos::Environment& environment);

  const Module& module() const { return module_; }
  const khronos::Environment& environment() const { return environment_; }
  const khronos::Complaint& complaint() const { return complaint_; }

  // The rejected instruction; the target of a decoration; the function of an entry point or of an execution mode. Null
  // for anything else, and if spirv-val points at nothing.
  const Inst* inst() const { return inst_; }
  // Each is null unless that is what was rejected. An execution mode comes with its entry point.
  const Decoration* decoration() const { return decoration_; }
  const EntryPoint* entry() const { return entry_; }
  const ExecutionMode* mode() const { return mode_; }

  // Trials. Each validates an edited copy, and tells whether the same instruction is still the one that is rejected.
  // If not, the complaint is about what was edited.
  bool LastsWith(std::span<const spv::Capability> capabilities) const;
  bool LastsWithout(const std::function<bool(const Inst* target, spv::Decoration kind)>& is_left_out) const;
  // For a rejected entry point.
  bool LastsWithoutInterface() const;

 private:
  using Encoded = std::vector<uint32_t>;

  void Identify();
  const Inst* NodeAt(size_t position) const;
  // Empty instructions are left out. `position` is that of the rejected one.
  bool Lasts(std::span<const Encoded> edited, size_t position) const;

  const Module& module_;
  khronos::Environment environment_;
  khronos::Complaint complaint_;
  std::vector<uint32_t> header_;
  std::vector<Encoded> encoded_;
  std::vector<const Inst*> by_id_;
  size_t position_ = 0;
  const Inst* inst_ = nullptr;
  const Decoration* decoration_ = nullptr;
  const EntryPoint* entry_ = nullptr;
  const ExecutionMode* mode_ = nullptr;
};

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_DRIVER_BLAME_REJECTION_H_
