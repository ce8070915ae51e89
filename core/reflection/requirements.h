#ifndef SPVLEGAL_CORE_REFLECTION_REQUIREMENTS_H_
#define SPVLEGAL_CORE_REFLECTION_REQUIREMENTS_H_

#include "core/ir/module.h"
#include "core/reflection/reflection.h"

namespace spvlegal::reflection {

// What a device needs in order to load the module at all.
Requirements ModuleRequirements(const Module& module, const Target& target);

// Adds what one stage needs beyond that. `writable` tells whether it has a descriptor that is not marked read-only.
void AddStageRequirements(const EntryPoint& entry, bool writable, const Target& target, Requirements& requirements);

// For a host that has to ask for a size of subgroups.
void AddSubgroupSizeControl(const Target& target, Requirements& requirements);

}  // namespace spvlegal::reflection

#endif  // SPVLEGAL_CORE_REFLECTION_REQUIREMENTS_H_
