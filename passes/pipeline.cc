#include "passes/pipeline.h"

#include "passes/references/acceleration_structures.h"
#include "passes/references/arguments.h"
#include "passes/layout/copies.h"
#include "passes/references/descriptor_copies.h"
#include "passes/references/flatten.h"
#include "passes/layout/address_constants.h"
#include "passes/references/interpolants.h"
#include "passes/references/ray_queries.h"
#include "passes/references/statics.h"
#include "passes/references/texel_pointers.h"
#include "passes/control_flow/aborts/abort.h"
#include "passes/control_flow/aborts/panics.h"
#include "passes/control_flow/reconvergence.h"
#include "passes/control_flow/structurize.h"
#include "passes/target/capabilities.h"
#include "passes/target/descriptor_heaps.h"
#include "passes/zombies/fold_branches.h"
#include "passes/target/version.h"
#include "passes/zombies/zombies.h"
#include "passes/link/check_calls.h"
#include "passes/import/check_input.h"
#include "passes/link/link.h"
#include "passes/import/mend.h"
#include "passes/import/rust_dialect.h"
#include "passes/link/select_entries.h"
#include "passes/import/truncations.h"
#include "passes/import/zig_dialect.h"
#include "passes/integers/lower_integers.h"
#include "passes/integers/narrow_integers.h"
#include "passes/integers/wide_vectors.h"
#include "passes/interface/auto_bind.h"
#include "passes/interface/built_in_blocks.h"
#include "passes/interface/check_bindings.h"
#include "passes/interface/execution_modes.h"
#include "passes/interface/infer_access.h"
#include "passes/interface/initializers.h"
#include "passes/interface/interface_lists.h"
#include "passes/interface/locations.h"
#include "passes/interface/split_resources.h"
#include "passes/interface/stage_variables.h"
#include "passes/interface/vertex_inputs.h"
#include "passes/kernel/abi/arguments.h"
#include "passes/kernel/library/async_copies.h"
#include "passes/kernel/abi/built_ins.h"
#include "passes/kernel/abi/clspv_reflection.h"
#include "passes/kernel/abi/execution_modes.h"
#include "passes/kernel/library/groups.h"
#include "passes/kernel/images.h"
#include "passes/kernel/library/instructions.h"
#include "passes/kernel/library/library.h"
#include "passes/printf/printf.h"
#include "passes/synchronization/synchronization.h"
#include "passes/math/conversions.h"
#include "passes/math/float_controls.h"
#include "passes/math/opencl_memory.h"
#include "passes/math/opencl_values.h"
#include "passes/math/operators.h"
#include "passes/layout/extents.h"
#include "passes/layout/layout.h"
#include "passes/pointers/device_addresses.h"
#include "passes/pointers/blocks/layouts.h"
#include "passes/pointers/blocks/non_uniform.h"
#include "passes/pointers/pointers.h"
#include "passes/pointers/push_constants.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/inlining.h"
#include "passes/simplify/promote_locals.h"

namespace spvlegal {
namespace {

constexpr bool kAfterErrors = true;

constexpr Pass kPipeline[] = {
    // Import: one well-formed module, whatever the producer's habits.
    {"rust-dialect", "Translate what rust-gpu writes in place of well-typed code", TranslateRustDialect},
    {"zig-dialect", "Spell out the casts that Zig leaves out", TranslateZigDialect},
    {"check-input", "Refuse an ill-formed or ill-typed module", CheckInput},
    {"truncations", "Restore the integer truncations that clang drops", RestoreTruncations},
    {"link", "Resolve imports to exports", Link},
    {"select-entries", "Keep the entry points that --entry names", SelectEntries},
    {"mend", "Repair harmless faults: late variables, wrong phis, misplaced merges", Mend},
    // Before dead code goes, which then takes what follows an abort.
    {"find-aborts", "Recognize calls to __spvlegal_abort, and blocks that spin on themselves", FindAborts},
    {"panics", "Abort at once where a panic only formats its message", ShortenPanics},
    // Also before dead code goes, so that bindings do not depend on which resources are used.
    {"bindings", "Give resources a set, and with --auto-bind a binding", AssignBindings},

    // Nothing that is dead may cause an error or cost time, so it goes before anything is judged.
    {"dead-code", "Remove unreachable blocks and unused values, functions and variables", RemoveDeadCode, kAfterErrors},
    {"split-resources", "Split a global struct of resources into one variable for each", SplitResources},

    // The OpenCL flavour. It turns library calls into loads and stores, so it precedes all work on pointers.
    {"kernel-library", "Turn calls to OpenCL C's library into instructions", TranslateLibraryCalls},
    {"kernel-instructions", "Lower atomic flags and float atomics; refuse pipes and enqueue", LowerKernelInstructions},
    {"kernel-async-copies", "Turn asynchronous copies into loops, and remove events", LowerAsyncCopies},
    {"kernel-groups", "Lower work-group and sub-group operations", LowerGroupOperations},
    {"kernel-arguments", "Turn kernels into compute shaders, and their parameters into resources",
     LowerKernelArguments},
    {"kernel-modes", "Give each kernel its workgroup size", LowerKernelModes},
    {"kernel-built-ins", "Compute OpenCL's work-item built-ins from Vulkan's", LowerKernelBuiltIns},
    {"opencl-memory", "Turn the OpenCL.std instructions that take pointers into loads and stores", LowerOpenClMemory},
    // Early, so that no analysis of indices takes a saturating conversion for a plain one.
    {"conversions", "Spell out saturated and rounded conversions", LowerConversions},

    // The imports that are left are not ours to implement.
    {"check-calls", "Report recursion, unresolved imports and indirect calls", CheckCalls},

    // Function ABIs and local variables. What they remove keeps no zombie alive.
    {"layout", "Settle the width of addresses, and the room of a union without offsets", FixLayout, kAfterErrors},
    {"texel-pointers", "Load the image of a texel pointer that may be a copy", LoadTexelImages, kAfterErrors},
    {"address-constants", "Compute constants that hold addresses at run time", ExpandAddressConstants, kAfterErrors},
    {"copy-sizes", "Inline the small functions that are given the size of a copy",
     [](PassContext& context) {
       if (!MakeCopySizesConstant(context)) return false;
       RemoveDeadCode(context);
       return true;
     },
     kAfterErrors},
    {"extents", "Make each move of an aggregate take all its data, declared or not", MoveWholeExtents, kAfterErrors},
    {"copies", "Turn copies and ByVal parameters into loads and stores", LowerCopies, kAfterErrors},
    {"interpolants", "Interpolate the input that a copy was made from", TraceInterpolants, kAfterErrors},
    {"descriptor-copies", "Use an array of handles in place of its copy", ForwardDescriptorCopies, kAfterErrors},
    {"statics", "Hand reassigned Private resources from function to function", LocalizeStatics, kAfterErrors},
    {"arguments", "Pass structs of resources by value", PromoteArguments, kAfterErrors},
    {"flatten", "Take apart values that hold pointers or handles", FlattenReferences, kAfterErrors},
    {"ray-queries", "Make a copy of a ray query refer to the original", ReferToRayQueries, kAfterErrors},
    {"promote-locals", "Turn local variables into values", PromoteLocals, kAfterErrors},
    {"inline", "Inline where an operand must be constant, or a reference does not fit in memory",
     [](PassContext& context) {
       bool changed = false;
       for (const auto inline_calls : {InlineForWideReferences, MakeOperandsConstant}) {
         if (!inline_calls(context)) continue;
         for (const auto clean : {RemoveDeadCode, FlattenReferences, PromoteLocals}) {
           context.InvalidateAnalyses();
           clean(context);
         }
         context.InvalidateAnalyses();
         changed = true;
       }
       return changed;
     },
     kAfterErrors},
    {"acceleration-structures", "Pass on the address that an acceleration structure was made from",
     PassAccelerationAddresses, kAfterErrors},
    // Only now does an unoptimized program show which strings it prints.
    {"kernel-printf", "Print through DebugPrintf", LowerPrintf, kAfterErrors},
    // Values that an abort does not print keep no zombie alive either.
    {"abort-messages", "Print the message of an abort, or drop it", LowerAbortMessages, kAfterErrors},
    {"fold-branches", "Fold constant branches, in a module that has zombies", FoldBranches, kAfterErrors},
    {"dead-code", "Remove unreachable blocks and unused values, functions and variables", RemoveDeadCode, kAfterErrors},
    {"zombies", "Report the zombies that are still live", ReportZombies, kAfterErrors},

    // Pointers. From here on each is an access chain into a variable, with that variable's storage class.
    {"pointers", "Rebuild each access from its root and offset: typed, in words, or by tag", LegalizePointers,
     kAfterErrors},
    {"device-addresses", "Take apart accesses by device address to layouts that the target lacks", SplitDeviceAccesses},
    {"push-constants", "Index push constants only by what all invocations agree on", IndexPushConstantsUniformly},
    {"layouts", "Wrap buffers in Blocks, and give layouts to their types alone", AssignLayouts},
    {"non-uniform", "Carry NonUniform from an index to the descriptor that it selects", SpreadNonUniform},

    // What depends on the variable behind a pointer or a handle.
    {"synchronization", "Give atomics and barriers scopes and semantics that Vulkan has", LegalizeSynchronization},
    {"kernel-images", "Give a kernel's images their Vulkan types and operations", LowerKernelImages},

    // Lowering of values. Math comes first, since its routines use any vector and integer width.
    {"opencl-values", "Compute the OpenCL.std instructions on values", LowerOpenClValues},
    // It sees which routines yield NaNs and infinities, and the tests for them before they become bit operations.
    {"float-controls", "Translate a kernel's rules for contraction, NaNs and infinities", LowerFloatControls},
    {"operators", "Make remainders exact for any sign, and lower the float tests of kernels", LowerOperators},
    // A dead use would keep a value wide, or make the module ask for a width.
    {"integer-dead-code", "Remove unused values, if there are integers or vectors to lower",
     [](PassContext& context) {
       return (HasOtherWidths(context.module()) || HasWideVectors(context.module())) && RemoveDeadCode(context);
     }},
    {"wide-vectors", "Split vectors of more than 4 lanes", SplitWideVectors},
    {"narrow-integers", "Compute 64-bit sizes and indices in 32 bits where that changes nothing", NarrowIntegers},
    {"lower-integers", "Turn integers of odd, unneeded or forbidden widths into 32-bit words", LowerIntegers},

    // Control flow. It follows every pass that makes blocks.
    {"abort", "Turn each abort into a return, by way of the barriers that others wait at", LowerAborts},
    {"structurize", "Give any control flow the merges that Vulkan demands", Structurize},
    {"reconvergence", "Ask for maximal reconvergence where a kernel's subgroups count on it", RequestReconvergence},

    // Interface. Only what an entry point really uses is listed, and can clash.
    {"final-dead-code", "Remove what the passes above left unused", RemoveDeadCode},
    {"interface-lists", "List the variables that each entry point uses", ListInterfaces},
    {"built-in-blocks", "Split a block that shares a built-in with another variable",
     [](PassContext& context) {
       if (!SplitBuiltInBlocks(context)) return false;
       RemoveDeadCode(context);
       return true;
     },
     kAfterErrors},
    // It may add a built-in that the entry point already has.
    {"initializers", "Remove the initializers that Vulkan forbids", LowerInitializers, kAfterErrors},
    {"vertex-inputs", "Give vertex shaders their own copy of an input that a fragment shader qualifies",
     SeparateVertexInputs, kAfterErrors},
    {"stage-variables", "Merge duplicate built-ins, replace bools and add Flat", FitStageVariables, kAfterErrors},
    {"locations", "Give inputs and outputs the locations that they lack", AssignLocations, kAfterErrors},
    {"execution-modes", "Add the origin of fragments and a missing workgroup size", CompleteExecutionModes,
     kAfterErrors},
    {"check-bindings", "Report unbound resources, and clashes of bindings and push constants", CheckBindings,
     kAfterErrors},
    {"infer-access", "Mark buffers and storage images NonWritable or NonReadable", InferAccess},

    // Finish.
    {"clspv-reflection", "Describe the kernels for hosts made for clspv", AddClspvReflection},
    {"version", "Choose the SPIR-V version and follow its rules", FitVersion},
    {"capabilities", "Declare what the code needs, and refuse what Vulkan does not have", DeclareCapabilities},
    {"descriptor-heaps", "Make the pointers into descriptor heaps untyped again", RestoreDescriptorHeaps},
};

}  // namespace

std::span<const Pass> Pipeline() { return kPipeline; }

}  // namespace spvlegal
