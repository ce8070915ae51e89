#ifndef SPVLEGAL_CORE_BINARY_VARIABLE_TRACKER_H_
#define SPVLEGAL_CORE_BINARY_VARIABLE_TRACKER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/control_flow.h"
#include "core/binary/showable.h"
#include "core/ir/debug_info.h"

namespace spvlegal {

// The location, or the nearest call that it was inlined at, that has a scope. Else 0.
LocationId ScopedLocation(const Module& module, LocationId id);

// Follows the code as it is written, and says what a debugger has to be told before each instruction.
//
// A block is compared with its dominator, and with the block before it too: RenderDoc takes the statements in the order
// of the binary, and would show in an `else` what its `then` assigned.
class VariableTracker {
 public:
  // A DebugDeclare if the value is a logical pointer, else a DebugValue. An OpUndef ends what was said before.
  struct Statement {
    DescriptionId variable;
    LocationId frame;  // Some place in the function of the variable.
    PartPath path;
    Inst* value;
  };

  VariableTracker(Module& module, Showable& showable)
      : module_(module), info_(*module.debug_info), showable_(showable), budget_(DebugValueBudget(module)) {}

  void StartFunction(const Function& function);
  void StartBlock(const Block& block);
  // For an instruction with a scoped location. Valid until the next call.
  std::span<const Statement> Advance(LocationId location);
  // Makes the instruction's result available.
  void Pass(const Inst* inst) { is_passed_[inst] = true; }

 private:
  struct Piece {
    PartPath path;
    Inst* value;
  };
  struct Shown {
    Inst* value;
    LocationId call_site;
    const Block* block;
  };
  // A slot of the source that points to `address`, and so shows a promoted slot at `path`.
  struct Viewer {
    uint32_t slot;
    const Inst* address;
    PartPath path;
  };

  Inst* ValueOf(uint32_t slot) const;
  bool IsAvailable(const Inst* value) const;
  std::optional<LocationId> FrameOf(uint32_t slot);
  void ShowSourceSlot(uint32_t slot);
  void CollectOverlapping(const DebugSlot& any);
  void ShowPromotedSlot(uint32_t slot);
  void Collect(uint32_t source_slot, Inst* value, const Inst* type, PartPath path);
  void CollectPromoted(uint32_t source_slot, const Inst* variable, const PartPath& path);
  void Restate(DescriptionId variable, LocationId frame, const PartPath& path, bool keeps_addresses);

  Module& module_;
  const DebugInfo& info_;
  Showable& showable_;
  uint64_t budget_;
  uint64_t steps_ = 0;
  InstMap<bool> is_passed_;

  const Function* function_ = nullptr;
  std::optional<ControlFlow> flow_;
  const Block* block_ = nullptr;
  std::vector<ValueMaps::Id> at_end_;  // By block.
  ValueMaps::Id values_ = 0;
  std::optional<ValueMaps::Id> inherited_;  // From the dominator, until the block's first statement.
  LocationId location_ = 0;
  std::map<DescriptionId, std::map<PartPath, Shown>> shown_;
  std::map<uint32_t, std::vector<Viewer>> viewers_;
  // By function: slots that changed while it had no frame.
  std::map<DescriptionId, std::vector<uint32_t>> postponed_;

  std::vector<uint32_t> changed_;
  std::vector<Piece> pieces_;
  std::vector<Statement> statements_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_VARIABLE_TRACKER_H_
