// What the lowerings that precede LowerKernelBuiltIns need to know about the invocation. All of it is in OpenCL's
// terms.
#ifndef SPVLEGAL_PASSES_KERNEL_WORK_ITEM_H_
#define SPVLEGAL_PASSES_KERNEL_WORK_ITEM_H_

#include <cstdint>
#include <map>
#include <optional>

#include "core/ir/builder.h"

namespace spvlegal {

// The number of 32-bit lanes of a work-item built-in, or 0 if it is none.
uint32_t WorkItemLanes(spv::BuiltIn built_in);
std::optional<spv::BuiltIn> WorkItemBuiltInOf(const Inst* variable);

// One axis of `vector`, the value of `built_in`. Past the last axis a size is 1 and an id is 0.
Inst* AxisOf(Builder& builder, spv::BuiltIn built_in, Inst* vector, Inst* axis);
// The product of the lanes of a size.
Inst* Volume(Builder& builder, Inst* size);
// x + size.x * (y + size.y * z) for an id of one to three lanes.
Inst* LinearId(Builder& builder, Inst* id, Inst* size);

// Waits for the workgroup, and orders the memory that `storage` has MemorySemantics bits for.
Inst* WorkgroupBarrier(Builder& builder, uint32_t storage);

// Loads built-ins as 32-bit values, from one new Input variable each.
class BuiltInLoader {
 public:
  Inst* Load(Builder& builder, spv::BuiltIn built_in);

 private:
  std::map<spv::BuiltIn, Inst*> variables_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_WORK_ITEM_H_
