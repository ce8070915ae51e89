// What NonSemantic.Shader.DebugInfo says about the source. It lies beside the IR: it adds no instruction, type or use
// to the module, and keeps nothing alive.
//
// The Location of each instruction names its scope, and a map of what the source's variables hold before it runs. That
// stays true wherever the instruction is moved. The map's values follow their replacements, and the writer shows those
// that still dominate. So only two rewrites have to tell: copying code, with CopyDebugValues, and turning memory into
// values, with NoteAssignments.
#ifndef SPVLEGAL_CORE_IR_DEBUG_INFO_H_
#define SPVLEGAL_CORE_IR_DEBUG_INFO_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ir/module.h"
#include "core/ir/value_maps.h"

namespace spvlegal {

// Index into DebugInfo::descriptions. 0 is DebugInfoNone.
using DescriptionId = uint32_t;

struct DebugOperand {
  enum class Kind : uint8_t {
    kNumber,
    kFlag,
    kVoid,
    kDescription,
    kText,    // In `texts`.
    kSource,  // In `sources`.
    kPlace,   // The same, and the next two operands are a line and a column in it.
    kGlobal,  // In `globals`: what a DebugGlobalVariable describes.
  };
  Kind kind;
  uint32_t number = 0;
};

// A valid instruction of version 100 that stands outside the functions: a type, a scope or a variable. Its operands
// come before it.
struct Description {
  uint32_t instruction = 0;
  DescriptionId parent = 0;
  DescriptionId function = 0;  // Of a function, a lexical block or a local variable: the DebugFunction that it is in.
  std::vector<DebugOperand> operands;
};

struct DebugSource {
  std::string file;
  std::string text;
};

struct DebugGlobal {
  Inst* value = nullptr;  // Null if it was not read.
  Inst* type = nullptr;   // Of its data, in the input.
};

// Indices into a composite.
using PartPath = std::vector<uint32_t>;

inline bool IsWithin(const PartPath& part, const PartPath& whole) {
  return part.size() >= whole.size() && std::equal(whole.begin(), whole.end(), part.begin());
}

// A key of the maps: a part of a variable of the source, or a part of an OpVariable that was promoted. Its value is the
// data, or a logical pointer to the data, or null if that is unknown.
struct DebugSlot {
  DescriptionId variable = 0;  // 0 for a part of an OpVariable.
  PartPath path;
  Inst* type = nullptr;  // Of the data. A value that was lowered to another shape means nothing to a debugger.
  // If the parts of its variable overlap, the range of their slots.
  uint32_t first_overlapping = 0;
  uint32_t end_overlapping = 0;
};

class DebugInfo {
 public:
  DebugInfo() { loose.instruction_limit = std::numeric_limits<uint32_t>::max(); }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes): plain lists.
  std::vector<Description> descriptions = {Description()};
  std::vector<std::string> texts;
  std::vector<DebugSource> sources;
  std::map<std::string, uint32_t, std::less<>> source_numbers;  // By file.
  std::vector<DebugGlobal> globals;
  std::vector<DebugSlot> slots;
  std::unordered_map<const Inst*, std::vector<uint32_t>> promoted;  // The slots of an OpVariable.
  ValueMaps maps;
  // Owns the constants and composites that only the maps need. Their indices mean nothing in the real module.
  Module loose;
  uint64_t steps = 0;  // Work besides that of `maps`.
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};

// Whether any variable of the source is followed.
inline bool HasDebugValues(const Module& module) { return module.debug_info && !module.debug_info->slots.empty(); }

// The steps that following values may take, and writing them may take again. Past it they are unknown, so that time and
// output stay near-linear whatever the shape of the code.
inline uint64_t DebugValueBudget(const Module& module) { return (1U << 18) + uint64_t{48} * module.inst_count(); }
bool CanFollowDebugValues(const Module& module);

// Adds entries to the maps of instructions. Neighbours that shared a location go on to share one.
class DebugValueAdder {
 public:
  explicit DebugValueAdder(Module& module) : module_(module) {}

  void Add(Inst* inst, ValueMaps::Id entries);

 private:
  Module& module_;
  LocationId old_location_ = 0;
  LocationId new_location_ = 0;
  ValueMaps::Id entries_ = 0;
};

// For code that several places share, and that is in the scope of none: the location with only its line left.
LocationId WithoutScope(Module& module, LocationId id);

// For code that was copied with its locations: makes the variables hold copies of the values. Call it once for each
// copy of a region, while the originals stand in their function. `copy_of` is asked about parameters and code, and may
// give null. `before` is the place that leads to the copies, such as the call: what is known there stays known.
void CopyDebugValues(Module& module, std::span<Inst* const> copies, const std::function<Inst*(Inst*)>& copy_of,
                     LocationId before = 0);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_DEBUG_INFO_H_
