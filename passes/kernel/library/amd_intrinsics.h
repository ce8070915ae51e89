// The work-item intrinsics of AMD's GPUs, which HIP's amdgcnspirv target leaves as imports.
#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_AMD_INTRINSICS_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_AMD_INTRINSICS_H_

#include "core/pass/pass_context.h"
#include "passes/kernel/library/library_call.h"

namespace spvlegal {

// As the translations of library_call.h, for a name that IntrinsicName gave.
Inst* TranslateAmdCall(const LibraryCall& call);

// Turns loads of sizes from the dispatch packet and the implicit arguments into built-ins. If their address has any
// other use, the call that gives it stays, as an unresolved import. Returns whether the module changed.
bool ReadAmdLaunchData(PassContext& context, BuiltInLoader& built_ins);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_AMD_INTRINSICS_H_
