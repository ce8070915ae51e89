// The workgroup size that the host chooses through specialization constants.
#ifndef SPVLEGAL_CORE_IR_WORKGROUP_SIZE_H_
#define SPVLEGAL_CORE_IR_WORKGROUP_SIZE_H_

#include <cstdint>

#include "core/ir/module.h"

namespace spvlegal {

// The specialization constant with that SpecId, or null.
Inst* FindSpecConstant(const Module& module, uint32_t spec_id);

// The constant that is decorated as the WorkgroupSize built-in, or null. It overrides every entry point's LocalSize.
Inst* FindWorkgroupSize(const Module& module);

// The pinned 32-bit specialization constant of one axis: its SpecId is `axis` and its default 1.
Inst* WorkgroupSizeAxis(Module& module, uint32_t axis);

// Gives a module that has no WorkgroupSize constant one, made of three 32-bit constants.
Inst* PinWorkgroupSize(Module& module, Operands axes);

// The module's WorkgroupSize constant. If it has none, pins one that is made of the three constants above.
Inst* SpecializableWorkgroupSize(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_WORKGROUP_SIZE_H_
