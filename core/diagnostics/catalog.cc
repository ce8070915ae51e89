#include "core/diagnostics/catalog.h"

namespace spvlegal {

CodeInfo Describe(Code code) {
  switch (code) {
    case Code::kUsage: return {"usage", "`spvlegal --help` lists the options"};
    case Code::kFile: return {"file", "check the path, its permissions and the space left on the disk"};
    case Code::kMalformed:
      return {"malformed", "the input must be well-formed SPIR-V, as a binary or as assembly text"};
    case Code::kLimit: return {"limit", "split the program, or make the named part of it smaller"};
    case Code::kZombie:
      return {"zombie", "the compiler could not translate this and an entry point needs it; remove or replace the use"};
    case Code::kRecursion:
      return {"recursion", "Vulkan has no call stack; give a depth with `--max-recursion N`, or write a loop"};
    case Code::kUnresolvedImport:
      return {"unresolved-import", "define it, or pass the module that exports it as a further input"};
    case Code::kLinkConflict:
      return {"link-conflict", "each linked name needs one definition, of the type that its users declare"};
    case Code::kNoEntryPoint:
      return {"no-entry-point", "a Vulkan module needs an entry point, and `--entry` takes its exact name"};
    case Code::kReadOnlyStore:
      return {"read-only-store", "copy the value to a local variable, or keep it in a storage buffer"};
    case Code::kUnknownPointer:
      return {
          "unknown-pointer",
          "keep an index in the pointer's place, or give a kernel the host's pointers with `--addressing physical`"};
    case Code::kUnknownSize:
      return {"unknown-size", "state the size with a `UserTypeGOOGLE \"S<bytes>\"` mark, or use `OpCopyMemorySized`"};
    case Code::kMayOverlap:
      return {"may-overlap", "if they never overlap, declare one `restrict`, or pass `--assume-distinct-buffers`"};
    case Code::kBindingClash:
      return {"binding-clash",
              "give one of the two another set, binding or location; to keep HLSL's `b0`, `t0`, `s0` and `u0` apart, "
              "give glslang `--shift-texture-binding` and its like"};
    case Code::kPushConstantClash:
      return {"push-constant-clash", "put all push constants of an entry point in one struct"};
    case Code::kUnboundResource:
      return {"unbound-resource", "give it a set and a binding, or pass `--auto-bind` to have free ones chosen"};
    case Code::kForbiddenCapability:
      return {"forbidden-capability", "avoid the operation, or take the capability out of `--forbid`"};
    case Code::kTargetLacks: return {"target-lacks", "choose a later Vulkan with `--target-env`, or avoid the feature"};
    case Code::kUnsupported: return {"unsupported", "this has no Vulkan form; remove or replace it"};
    case Code::kCostlyForm:
      return {"costly-form", "the result is correct, but simpler types and pointers here would run faster", false};
    case Code::kInternal: break;
  }
  return {"internal", "this is a fault in spvlegal; please report it, with the input and the command line"};
}

}  // namespace spvlegal
