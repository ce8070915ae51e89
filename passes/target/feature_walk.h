#ifndef SPVLEGAL_PASSES_TARGET_FEATURE_WALK_H_
#define SPVLEGAL_PASSES_TARGET_FEATURE_WALK_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/module.h"

namespace spvlegal {

// Finds each feature of SPIR-V that the output will have. Visits the code, and each global when code first uses it, so
// that there is always a place to blame: `where`.
class FeatureWalk {
 public:
  explicit FeatureWalk(Module& module) : module_(module), is_seen_(module.inst_count()) {}
  FeatureWalk(const FeatureWalk&) = delete;
  FeatureWalk& operator=(const FeatureWalk&) = delete;
  virtual ~FeatureWalk() = default;

 protected:
  void Walk();
  Module& module() const { return module_; }

  // Before the walk looks at a node with decorations, a function, a load, a store or a loop's merge.
  virtual void Prepare(Inst* /*inst*/) {}
  // Before the walk looks at its modes.
  virtual void VisitEntryPoint(EntryPoint& entry) = 0;
  // An opcode or an enumerant that Vulkan has. An opcode comes only once.
  virtual void VisitFeature(const grammar::Entry& /*feature*/, const Inst* /*where*/) {}
  // One that it lacks. The walk does not look into such an instruction.
  virtual void VisitForeign(const std::string& /*what*/, const Inst* /*where*/) {}
  virtual void VisitScopeOrSemantics(grammar::Kind /*kind*/, uint64_t /*value*/, const Inst* /*where*/) {}
  virtual void VisitDecoration(const Decoration& /*decoration*/, const Inst* /*where*/) {}
  // After its operands.
  virtual void VisitGlobal(const Inst* global, const Inst* where) = 0;
  // Code and globals alike.
  virtual void VisitInst(const Inst* inst, const Inst* where) = 0;

 private:
  // What an opcode calls for, worked out when it is first met.
  struct OpPlan {
    bool is_known = false;
    bool is_foreign = false;
    // The operands before this position select no feature.
    uint32_t first_selector = ~0U;
  };

  OpPlan PlanFor(const Inst* inst, const Inst* where);
  void WalkEntryPoint(EntryPoint& entry);
  void WalkFunction(Function* function);
  void WalkCode(Inst* inst);
  void WalkInst(Inst* inst, const Inst* where);
  void WalkDecorations(Inst* inst, const Inst* where);
  std::span<const Operand> WalkOperands(std::span<const grammar::OperandSpec> specs, std::span<const Operand> operands,
                                        const Inst* where);
  void ReachAll(std::span<const Operand> operands, const Inst* where);
  void Reach(Inst* root, const Inst* where);
  const grammar::Entry& Use(grammar::Kind kind, uint32_t value, const Inst* where);

  Module& module_;
  InstMap<bool> is_seen_;
  std::vector<OpPlan> plans_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_FEATURE_WALK_H_
