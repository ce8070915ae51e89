// What kind of memory a variable is, and which types Vulkan lets it have.
#ifndef SPVLEGAL_PASSES_POINTERS_RESOURCES_H_
#define SPVLEGAL_PASSES_POINTERS_RESOURCES_H_

#include <cstdint>
#include <unordered_map>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Memory whose bytes the host sees.
bool HasExplicitLayout(const Inst* variable);
bool IsStorageBuffer(const Inst* variable);
SizeRule SizeRuleFor(SizeRule::Kind kind, const Inst* buffer);
// A variable of images, samplers or acceleration structures, or of arrays of them.
bool IsHandleVariable(const Inst* variable);
// An array of buffers, as opposed to one buffer that holds an array.
bool IsBufferArray(const Inst* variable);
// One of more than one dimension, which Vulkan does not have.
bool IsNestedBufferArray(const Inst* variable);
// It would be one, if its inner arrays had a fixed length.
bool HasOpenRowsOfBuffers(const Inst* variable);
// The type of one buffer of an array of them; else the variable's whole type.
Inst* ContentType(const Inst* variable);
// The type of an array of buffers once each of them holds `content`. It has one dimension.
Inst* BufferArrayOf(Module& module, const Inst* variable, Inst* content);
// Whether it is an array of fixed length and without a stride, of Blocks or of such arrays.
bool IsArrayOfBlocks(const Inst* type);
// How many of `buffer` a type is made of. 0 if it is no such buffer, nor an array of a fixed number of them.
uint32_t BufferCount(const Inst* type, const Inst* buffer);

class TypeRules {
 public:
  // With `by_scalars`, the rules for data that is taken apart: scalar layout, and empty members are nothing.
  explicit TypeRules(PassContext& context, bool by_scalars = false);

  // Whether the variable can keep its type, given the default layout where it has none.
  bool CanKeepType(const Inst* variable);
  bool NeedsScalarLayout(const Inst* variable);
  // Whether the variable's memory can hold that scalar as it is.
  bool CanHold(const Inst* variable, const Inst* scalar);
  // Whether a buffer device address of this type points at a layout that the target allows.
  bool CanAddress(const Inst* pointer_type);

 private:
  struct BlockRules {
    const Inst* variable;  // Or the type of a buffer device address.
    bool rounds_to_16;
    bool is_scalar;
  };

  bool CanHoldNarrow(const Inst* variable, const Inst* scalar);
  bool IsAvailable(spv::Capability capability) const;
  bool IsLaidOut(const Shape& shape, const BlockRules& rules, bool is_outermost);
  bool AreMembersLaidOut(Inst* struct_type, const BlockRules& rules, bool is_outermost);
  bool IsPlaced(const Shape& member, uint64_t offset, const BlockRules& rules, bool knows_line);
  uint32_t RequiredAlignment(const Shape& shape, const BlockRules& rules);

  PassContext& context_;
  Layout& layout_;
  bool by_scalars_;
  bool scalar_layout_;
  TypeContains needs_new_type_;
  TypeContains has_narrow_integers_;
  TypeContains has_address_{IsDeviceAddress};
  TypeContains has_runtime_array_{IsRuntimeArray};
  std::unordered_map<uint64_t, bool> laid_out_structs_;
  std::unordered_map<const Inst*, uint32_t> scalar_alignments_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOURCES_H_
