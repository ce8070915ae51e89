#ifndef SPVLEGAL_CORE_DIAGNOSTICS_CODES_H_
#define SPVLEGAL_CORE_DIAGNOSTICS_CODES_H_

#include <cstdint>

namespace spvlegal {

// The kinds of diagnostic. catalog.cc gives each its stable name and a line of help.
enum class Code : uint8_t {
  kUsage,                // Wrong options.
  kFile,                 // A file cannot be read or written.
  kMalformed,            // Not SPIR-V, or ill-formed or ill-typed SPIR-V.
  kLimit,                // Past one of core/limits.h.
  kZombie,               // A deferred error that is still live.
  kRecursion,            // A function that reaches itself.
  kUnresolvedImport,     // An import that no input exports.
  kLinkConflict,         // Two exports of one name, or an import and an export that differ.
  kNoEntryPoint,         // None at all, or none of the name asked for.
  kReadOnlyStore,        // A store to memory that cannot be written.
  kUnknownPointer,       // An access through a pointer into no known variable.
  kUnknownSize,          // The module does not tell how many bytes a value has.
  kMayOverlap,           // A result depends on where the host put two buffers.
  kBindingClash,         // Two kinds of descriptor at one binding.
  kPushConstantClash,    // Two push-constant blocks in one entry point.
  kUnboundResource,      // A resource without a binding.
  kForbiddenCapability,  // The program needs a capability that was ruled out.
  kTargetLacks,          // The program needs something that the target Vulkan does not have.
  kUnsupported,          // Something that has no Vulkan form.
  kInternal,             // Our own fault.
  kCostlyForm,           // A remark: words, tags, atomics for bytes or emulated integers were needed.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_DIAGNOSTICS_CODES_H_
