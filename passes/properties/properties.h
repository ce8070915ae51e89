#ifndef SPVLEGAL_PASSES_PROPERTIES_PROPERTIES_H_
#define SPVLEGAL_PASSES_PROPERTIES_PROPERTIES_H_

#include <optional>

#include "core/pass/pass.h"

namespace spvlegal {

// What the passes need of each other, in the order in which it comes true. passes/pipeline.cc says which pass
// establishes each. A checker sees what the module shows; it cannot tell that a result is right.

// Types, scopes and dominance are as core/verify/verifier.h has them.
std::optional<Fault> CheckWellTyped(PassContext& context);
inline constexpr Property kWellTyped = {"well-typed", CheckWellTyped};

// There is an entry point, each has a body, and no call goes to an import that the module also defines.
std::optional<Fault> CheckLinked(PassContext& context);
inline constexpr Property kLinked = {"linked", CheckLinked};

// Phis, variables and merges stand in their places, and a call to __spvlegal_abort is kOpAbort.
std::optional<Fault> CheckNormal(PassContext& context);
inline constexpr Property kNormal = {"normal", CheckNormal};

// Each resource has the set and the binding that it will ever get.
std::optional<Fault> CheckBound(PassContext& context);
inline constexpr Property kBound = {"bound", CheckBound};

// Each block follows its dominators, or is unreachable and holds no code.
std::optional<Fault> CheckReachable(PassContext& context);
inline constexpr Property kReachable = {"reachable", CheckReachable};

// No function, variable or value is unused.
std::optional<Fault> CheckNoDeadCode(PassContext& context);
inline constexpr Property kNoDeadCode = {"no-dead-code", CheckNoDeadCode};

// No global variable is a struct of resources.
std::optional<Fault> CheckSplitResources(PassContext& context);
inline constexpr Property kSplitResources = {"split-resources", CheckSplitResources};

// No code or initializer names a function, except to call it.
std::optional<Fault> CheckNoFunctionAddresses(PassContext& context);
inline constexpr Property kNoFunctionAddresses = {"no-function-addresses", CheckNoFunctionAddresses};

// A kernel has no copies or collectives of a work-group, atomic flags, saturating conversions, or math that takes a
// pointer.
std::optional<Fault> CheckNoKernelLibrary(PassContext& context);
inline constexpr Property kNoKernelLibrary = {"no-kernel-library", CheckNoKernelLibrary};

// No entry point is a kernel.
std::optional<Fault> CheckShaderEntries(PassContext& context);
inline constexpr Property kShaderEntries = {"shader-entries", CheckShaderEntries};

// Each call names a function that has a body, and none is recursive.
std::optional<Fault> CheckDirectCalls(PassContext& context);
inline constexpr Property kDirectCalls = {"direct-calls", CheckDirectCalls};

// There are no copies of memory and no ByVal, no constant holds an address, and a move takes all its data.
std::optional<Fault> CheckLoadsAndStores(PassContext& context);
inline constexpr Property kLoadsAndStores = {"loads-and-stores", CheckLoadsAndStores};

// No aggregate that holds a pointer or a handle is loaded, merged or passed.
std::optional<Fault> CheckFlatReferences(PassContext& context);
inline constexpr Property kFlatReferences = {"flat-references", CheckFlatReferences};

// No local pointer or handle is only loaded and stored.
std::optional<Fault> CheckPromotedLocals(PassContext& context);
inline constexpr Property kPromotedLocals = {"promoted-locals", CheckPromotedLocals};

// There is no call of OpenCL's printf, and an abort has no values.
std::optional<Fault> CheckNoPrintf(PassContext& context);
inline constexpr Property kNoPrintf = {"no-printf", CheckNoPrintf};

// No deferred error is left.
std::optional<Fault> CheckNoZombies(PassContext& context);
inline constexpr Property kNoZombies = {"no-zombies", CheckNoZombies};

// A logical pointer is not cast, stepped, merged, loaded or returned.
std::optional<Fault> CheckLogicalPointers(PassContext& context);
inline constexpr Property kLogicalPointers = {"logical-pointers", CheckLogicalPointers};

// Each buffer is a Block, and each access chain has the storage class of its base.
std::optional<Fault> CheckBlocks(PassContext& context);
inline constexpr Property kBlocks = {"blocks", CheckBlocks};

// No atomic or barrier spans devices, or is sequentially consistent.
std::optional<Fault> CheckVulkanScopes(PassContext& context);
inline constexpr Property kVulkanScopes = {"vulkan-scopes", CheckVulkanScopes};

// Each image that is used has a type of texel.
std::optional<Fault> CheckVulkanImages(PassContext& context);
inline constexpr Property kVulkanImages = {"vulkan-images", CheckVulkanImages};

// There is no math of OpenCL.std, and no signed remainder.
std::optional<Fault> CheckVulkanMath(PassContext& context);
inline constexpr Property kVulkanMath = {"vulkan-math", CheckVulkanMath};

// Integers have 8, 16, 32 or 64 bits, and vectors no more lanes than the target has.
std::optional<Fault> CheckNativeWidths(PassContext& context);
inline constexpr Property kNativeWidths = {"native-widths", CheckNativeWidths};

// Each function obeys SPIR-V's rules for merges, and has no abort.
std::optional<Fault> CheckStructured(PassContext& context);
inline constexpr Property kStructured = {"structured", CheckStructured};

// Each entry point lists the inputs and outputs that it uses, and each has a location.
std::optional<Fault> CheckInterfaces(PassContext& context);
inline constexpr Property kInterfaces = {"interfaces", CheckInterfaces};

// The module has a version and an addressing model of the target, and no capability that Vulkan lacks.
std::optional<Fault> CheckDeclared(PassContext& context);
inline constexpr Property kDeclared = {"declared", CheckDeclared};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PROPERTIES_PROPERTIES_H_
