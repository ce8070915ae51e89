// Finds the roots and offsets that each pointer can have, through phis, calls, memory and integers.
//
// A function is analyzed once per tuple of roots that it is called with; each such instance later becomes a copy.
// Offsets do not tell instances apart, so a call tree that hands one buffer down needs no copies. Once the copies
// would outgrow the module by a fixed factor, further calls share an instance that tells its roots apart by tags.
#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_POINTS_TO_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_POINTS_TO_H_

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/analysis/direct_pointers.h"
#include "core/pass/pass_context.h"
#include "passes/pointers/analysis/chain.h"
#include "passes/pointers/analysis/fact.h"

namespace spvlegal {

struct Instance {
  Function* function = nullptr;
  // Both by the number of a parameter or an instruction.
  std::vector<Fact> facts;
  std::vector<Instance*> callees;
  // One fact, or one per member if the result is a struct of references.
  std::vector<Fact> results;
  // The function that this instance became; null if it is not needed.
  Function* copy = nullptr;
};

// The result of the analysis.
struct PointsTo {
  explicit PointsTo(PassContext& context)
      : paths(context.module(), context.layout()),
        specialized(context.module(), context.layout()),
        chains(context.module(), context.layout(), specialized, paths) {}

  Roots roots;
  Paths paths;
  SpecializedLayout specialized;
  ChainReader chains;
  // Within its function, for all code that has a fact or uses one. 0 for the rest.
  InstMap<uint32_t> numbers;
  std::deque<Instance> instances;
  std::vector<Instance*> entry_instances;

  // Of an operand, be it code or a global.
  Fact FactOf(const Instance& instance, Inst* value);
  Fact FactOfVariable(Inst* variable);
  // A pointer or a handle that has to be rewritten.
  bool IsIndirect(const Inst* value) const;

  bool has_paths = true;
  InstMap<bool> indirect_variables;
  // For the code that makes a foreign pointer: what ArgumentsBehind said before anything was rewritten.
  std::unordered_map<const Inst*, std::string> foreign_arguments;

  void TraceForeignPointers(PassContext& context);
};

// A function result that FlattenReferences made.
bool IsStructOfReferences(const Inst* type);
// A sampled image or a texel pointer, which is made anew at each of its uses.
inline bool IsView(const Inst* inst) {
  return inst->op() == spv::OpSampledImage || inst->op() == spv::OpImageTexelPointer;
}
// Whether a handle of that type can be loaded from the root.
bool ProvidesHandle(const Root& root, const Inst* handle_type);

void AnalyzePointers(PassContext& context, const DirectPointers& direct, PointsTo& result);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_POINTS_TO_H_
