#ifndef SPVLEGAL_PASSES_POINTERS_UNSET_RESOURCES_H_
#define SPVLEGAL_PASSES_POINTERS_UNSET_RESOURCES_H_

#include <span>

#include "core/pass_context.h"

namespace spvlegal {

// Where code used a handle that nothing ever sets.
struct UnsetUse {
  const Block* block;
  LocationId location;
};

// Reports the uses that every invocation reaches. A test may keep the program away from any other.
void ReportUnsetResources(PassContext& context, std::span<const UnsetUse> uses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_UNSET_RESOURCES_H_
