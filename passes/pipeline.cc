#include "passes/pipeline.h"

#include "passes/calls/check_calls.h"
#include "passes/calls/function_pointers.h"
#include "passes/calls/recursion.h"
#include "passes/control_flow/aborts/abort.h"
#include "passes/control_flow/aborts/panics.h"
#include "passes/control_flow/reconvergence.h"
#include "passes/control_flow/structurize.h"
#include "passes/import/address_arguments.h"
#include "passes/import/check_input.h"
#include "passes/import/mend.h"
#include "passes/import/rust_dialect.h"
#include "passes/import/truncations.h"
#include "passes/import/zig_dialect.h"
#include "passes/integers/compared_products.h"
#include "passes/integers/lower_integers.h"
#include "passes/integers/narrow_integers.h"
#include "passes/integers/wide_vectors.h"
#include "passes/interface/auto_bind.h"
#include "passes/interface/built_in_blocks.h"
#include "passes/interface/check_bindings.h"
#include "passes/interface/execution_modes.h"
#include "passes/interface/idle_variables.h"
#include "passes/interface/infer_access.h"
#include "passes/interface/initializers.h"
#include "passes/interface/interface_lists.h"
#include "passes/interface/locations.h"
#include "passes/interface/mesh_outputs.h"
#include "passes/interface/split_resources.h"
#include "passes/interface/stage_variables.h"
#include "passes/interface/vertex_inputs.h"
#include "passes/kernel/abi/arguments.h"
#include "passes/kernel/abi/built_ins.h"
#include "passes/kernel/abi/clspv_reflection.h"
#include "passes/kernel/abi/execution_modes.h"
#include "passes/kernel/images.h"
#include "passes/kernel/library/async_copies.h"
#include "passes/kernel/library/groups.h"
#include "passes/kernel/library/instructions.h"
#include "passes/kernel/library/library.h"
#include "passes/layout/address_constants.h"
#include "passes/layout/copies.h"
#include "passes/layout/extents.h"
#include "passes/layout/layout.h"
#include "passes/link/link.h"
#include "passes/link/select_entries.h"
#include "passes/math/conversions.h"
#include "passes/math/float_controls.h"
#include "passes/math/opencl_memory.h"
#include "passes/math/opencl_values.h"
#include "passes/math/operators.h"
#include "passes/pointers/blocks/layouts.h"
#include "passes/pointers/blocks/non_uniform.h"
#include "passes/pointers/device_addresses.h"
#include "passes/pointers/pointers.h"
#include "passes/pointers/push_constants.h"
#include "passes/printf/printf.h"
#include "passes/properties/properties.h"
#include "passes/references/acceleration_structures.h"
#include "passes/references/arguments.h"
#include "passes/references/descriptor_copies.h"
#include "passes/references/flatten.h"
#include "passes/references/interpolants.h"
#include "passes/references/ray_queries.h"
#include "passes/references/statics.h"
#include "passes/references/texel_pointers.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/fold_for_legality.h"
#include "passes/simplify/inlining.h"
#include "passes/simplify/memory/three_lanes.h"
#include "passes/simplify/optimize.h"
#include "passes/simplify/promote_locals.h"
#include "passes/synchronization/synchronization.h"
#include "passes/target/capabilities.h"
#include "passes/target/check_legal.h"
#include "passes/target/hints.h"
#include "passes/target/texel_offsets.h"
#include "passes/target/version.h"
#include "passes/zombies/fold_branches.h"
#include "passes/zombies/zombies.h"

namespace spvlegal {
namespace {

// A step that translates the OpenCL flavour.
template <StepFunction kStep>
bool InKernels(PassContext& context) {
  return context.module().from_kernel && kStep(context);
}

template <StepFunction kStep>
bool IfOptimizing(PassContext& context) {
  return context.options().optimize && kStep(context);
}

// A step, and the ones that tidy up if it did something.
template <StepFunction kStep, StepFunction... kCleanups>
bool AndThen(PassContext& context) {
  if (!kStep(context)) return false;
  for (const StepFunction cleanup : {kCleanups...}) {
    context.InvalidateAnalyses();
    cleanup(context);
  }
  return true;
}

// A dead use would keep a value wide, or make the module ask for a width.
bool RemoveDeadIntegers(PassContext& context) {
  return (HasOtherWidths(context.module()) || HasWideVectors(context.module())) && RemoveDeadCode(context);
}

constexpr Pass kPipeline[] = {
    {.name = "import",
     .summary = "Translate the habits of rust-gpu, Zig and clang, and refuse an ill-formed module",
     .steps = {TranslateRustDialect, TranslateZigDialect, CheckInput, SpecializeForAddresses,
               InKernels<RestoreTruncations>},
     .establishes = {kWellTyped},
     .breaks = {kNormal, kNoDeadCode}},
    {.name = "link",
     .summary = "Resolve imports to exports, and keep the entry points that --entry names",
     .steps = {Link, SelectEntries},
     .needs = {kWellTyped},
     .establishes = {kLinked},
     .breaks = {kNormal, kNoDeadCode}},
    {.name = "normalize",
     .summary = "Repair harmless faults, and recognize aborts and panics",
     .steps = {Mend, FindAborts, ShortenPanics},
     .needs = {kWellTyped, kLinked},
     .establishes = {kNormal},
     .breaks = {kReachable, kNoDeadCode}},
    {.name = "bindings",
     .summary = "Give resources a set, and with --auto-bind a binding",
     .steps = {AssignBindings},
     .needs = {kWellTyped, kLinked},
     .establishes = {kBound}},
    // Nothing that is dead may cause an error or cost time, so it goes before anything is judged. But bindings do
    // not depend on which resources are used.
    {.name = "dead-code",
     .summary = "Remove unreachable blocks and unused values, functions and variables",
     .steps = {EvenAfterErrors(RemoveDeadCode)},
     .needs = {kNormal, kLinked, kBound},
     .establishes = {kReachable, kNoDeadCode}},
    {.name = "split-resources",
     .summary = "Split a global struct of resources into one variable for each",
     .steps = {SplitResources},
     .needs = {kNormal, kBound, kNoDeadCode},
     .establishes = {kSplitResources},
     .breaks = {kNoDeadCode}},

    // Workgroup sizes and samplers follow the call graph, and the library's functions have addresses too.
    {.name = "function-pointers",
     .summary = "Number the functions whose address is taken, and turn indirect calls into switches",
     .steps = {AndThen<LowerFunctionPointers, RemoveDeadCode>},
     .needs = {kNormal, kReachable, kSplitResources},
     .establishes = {kNoFunctionAddresses},
     .breaks = {kNoDeadCode}},
    {.name = "kernel-library",
     .summary = "Turn OpenCL C's library into instructions, loads and stores",
     // Conversions are spelled out early, so that no analysis of indices takes a saturating one for a plain one.
     .steps = {InKernels<TranslateLibraryCalls>, InKernels<LowerKernelInstructions>, LowerAsyncCopies,
               LowerGroupOperations, LowerOpenClMemory, InKernels<LowerConversions>},
     .needs = {kNormal, kReachable, kNoFunctionAddresses},
     .establishes = {kNoKernelLibrary},
     .breaks = {kNoDeadCode}},
    {.name = "kernel-abi",
     .summary = "Turn kernels into compute shaders, with resources, a workgroup size and Vulkan's built-ins",
     .steps = {InKernels<LowerKernelArguments>, InKernels<LowerKernelModes>, InKernels<LowerKernelBuiltIns>},
     .needs = {kNormal, kNoKernelLibrary},
     .establishes = {kShaderEntries},
     .breaks = {kNoDeadCode}},
    // The imports that are left are not ours to implement.
    {.name = "calls",
     .summary = "Turn recursion into loops, and report unresolved imports",
     .steps = {AndThen<LowerRecursion, RemoveDeadCode>, CheckCalls},
     .needs = {kNormal, kReachable, kNoKernelLibrary},
     .establishes = {kDirectCalls},
     .breaks = {kNoDeadCode}},

    // What the next four remove keeps no zombie alive.
    {.name = "layout",
     .summary = "Settle the size of each object, and turn copies into loads and stores of all its data",
     .steps = {EvenAfterErrors(FixLayout), EvenAfterErrors(ExpandAddressConstants),
               EvenAfterErrors(AndThen<MakeCopySizesConstant, RemoveDeadCode>), EvenAfterErrors(MoveWholeExtents),
               EvenAfterErrors(LowerCopies)},
     .needs = {kNormal, kReachable, kSplitResources, kShaderEntries, kDirectCalls},
     .establishes = {kLoadsAndStores},
     .breaks = {kNoDeadCode}},
    {.name = "references",
     .summary = "Take apart the values, arguments and statics that hold pointers or handles",
     .steps = {EvenAfterErrors(LoadTexelImages), EvenAfterErrors(TraceInterpolants),
               EvenAfterErrors(ForwardDescriptorCopies), EvenAfterErrors(LocalizeStatics),
               EvenAfterErrors(PromoteArguments), EvenAfterErrors(FlattenReferences),
               EvenAfterErrors(ReferToRayQueries)},
     .needs = {kNormal, kReachable, kDirectCalls, kLoadsAndStores},
     .establishes = {kFlatReferences},
     .breaks = {kNoDeadCode, kPromotedLocals}},
    {.name = "promote-locals",
     .summary = "Turn local variables into values, and inline and fold where legality depends on it",
     .steps = {EvenAfterErrors(PromoteLocals),
               EvenAfterErrors(AndThen<InlineForWideReferences, RemoveDeadCode, FlattenReferences, PromoteLocals>),
               EvenAfterErrors(AndThen<MakeOperandsConstant, RemoveDeadCode, FlattenReferences, PromoteLocals>),
               EvenAfterErrors(AndThen<DropUnreadStores, RemoveDeadCode>),
               EvenAfterErrors(AndThen<FoldForLegality, FlattenReferences, PromoteLocals>),
               EvenAfterErrors(SelectGatherComponents), EvenAfterErrors(PassAccelerationAddresses),
               EvenAfterErrors(LoadFourthLanes)},
     .needs = {kNormal, kReachable, kDirectCalls, kLoadsAndStores, kFlatReferences},
     .establishes = {kPromotedLocals},
     .breaks = {kNoDeadCode}},
    // Only now does an unoptimized program show which strings it prints.
    {.name = "printf",
     .summary = "Print through DebugPrintf, the messages of aborts too if that is asked for",
     .steps = {EvenAfterErrors(LowerPrintf), EvenAfterErrors(LowerAbortMessages)},
     .needs = {kNormal, kPromotedLocals},
     .establishes = {kNoPrintf},
     .breaks = {kNoDeadCode}},
    // Before the pointers, whose analysis would fold a stand-in away.
    {.name = "zombies",
     .summary = "Report the deferred errors that constant branches leave alive",
     .steps = {EvenAfterErrors(FoldBranches), EvenAfterErrors(RemoveDeadCode), EvenAfterErrors(ReportZombies)},
     .needs = {kNormal, kDirectCalls, kPromotedLocals, kNoPrintf},
     .establishes = {kNoZombies, kNoDeadCode}},

    {.name = "pointers",
     .summary = "Rebuild each access from its root and offset: typed, in words, or by tag",
     .steps = {EvenAfterErrors(LegalizePointers), SplitDeviceAccesses, IndexPushConstantsUniformly},
     .needs = {kNormal, kReachable, kNoDeadCode, kDirectCalls, kLoadsAndStores, kFlatReferences, kNoZombies},
     .establishes = {kLogicalPointers},
     .breaks = {kNoDeadCode, kPromotedLocals, kNoZombies}},
    {.name = "blocks",
     .summary = "Wrap buffers in Blocks, give layouts to their types alone, and carry NonUniform to each access",
     .steps = {AssignLayouts, SpreadNonUniform},
     .needs = {kNormal, kReachable, kLogicalPointers},
     .establishes = {kBlocks},
     .breaks = {kNoDeadCode}},
    {.name = "synchronization",
     .summary =
         "Give atomics and barriers scopes and semantics that Vulkan has, and copy the mesh outputs that are read",
     .steps = {LegalizeSynchronization, ShadowMeshOutputs},
     .needs = {kNormal, kBlocks},
     .establishes = {kVulkanScopes},
     .breaks = {kNoDeadCode}},
    // It copies the variables of images, with the Coherent that the pass before gave them.
    {.name = "images",
     .summary = "Give a kernel's images their Vulkan types and operations, and texel offsets their Vulkan forms",
     .steps = {InKernels<LowerKernelImages>, LegalizeTexelOffsets},
     .needs = {kNormal, kBlocks, kVulkanScopes},
     .establishes = {kVulkanImages},
     .breaks = {kNoDeadCode}},

    // Float controls see which routines yield NaNs and infinities, and the tests for them before they become bit tests.
    {.name = "math",
     .summary = "Compute OpenCL's math, keep floats strict, and make remainders exact",
     .steps = {LowerOpenClValues, InKernels<LowerFloatControls>, LowerOperators},
     .needs = {kNormal, kNoKernelLibrary, kDirectCalls, kVulkanImages},
     .establishes = {kVulkanMath},
     .breaks = {kNoDeadCode}},
    // The routines of math use any vector and integer width.
    {.name = "integers",
     .summary = "Split wide vectors, narrow 64-bit indices, and emulate the integer widths that the device may lack",
     .steps = {RemoveDeadIntegers, SplitWideVectors, NarrowIntegers, LowerIntegers, InKernels<WidenComparedProducts>},
     .needs = {kNormal, kBlocks, kVulkanScopes, kVulkanMath},
     .establishes = {kNativeWidths},
     .breaks = {kNoDeadCode}},
    // It follows every pass that makes blocks.
    {.name = "structurize",
     .summary = "Turn aborts into returns, and give any control flow the merges that Vulkan demands",
     .steps = {LowerAborts, Structurize, RequestReconvergence},
     .needs = {kNormal, kNoPrintf, kLogicalPointers, kNativeWidths},
     .establishes = {kStructured},
     .breaks = {kNoDeadCode}},

    // Only what an entry point really uses is listed, and can clash.
    {.name = "interface",
     .summary = "List, place and check the variables of each entry point, and complete its modes",
     // An initializer may add a built-in that the entry point already has, so those are merged after it.
     .steps = {RemoveDeadCode, AndThen<UnlistForeignVariables, RemoveDeadCode>, ListInterfaces,
               EvenAfterErrors(AndThen<SplitBuiltInBlocks, RemoveDeadCode>), EvenAfterErrors(LowerInitializers),
               EvenAfterErrors(SeparateVertexInputs), EvenAfterErrors(FitStageVariables),
               EvenAfterErrors(AssignLocations), AndThen<UnlistUnusedInputs, RemoveDeadCode>,
               EvenAfterErrors(CompleteExecutionModes), EvenAfterErrors(CheckBindings), InferAccess},
     .needs = {kNormal, kBound, kShaderEntries, kBlocks, kStructured},
     .establishes = {kInterfaces},
     .breaks = {kNoDeadCode}},
    {.name = "declare",
     .summary = "Choose the SPIR-V version, declare what the code needs, and drop the hints that Vulkan lacks",
     .steps = {InKernels<AddClspvReflection>, FitVersion, StripGlobalHints, DeclareCapabilities},
     .needs = {kNormal, kBlocks, kInterfaces},
     .establishes = {kDeclared},
     .breaks = {kNoDeadCode}},
    {.name = "check-legal",
     .summary = "Refuse whatever still has no Vulkan form",
     .steps = {EvenAfterErrors(CheckLegal)},
     .needs = {kNormal, kDeclared}},
    // Last, so that what is refused never depends on it. A legal input comes straight here, and its merges may be
    // looser than ours.
    {.name = "optimize",
     .summary = "With -O or -Os: inline, promote, fold, unroll, and merge values and blocks",
     .steps = {IfOptimizing<Structurize>, IfOptimizing<Optimize>,
               IfOptimizing<AndThen<UnlistUnusedInputs, RemoveDeadCodeButNoResource>>,
               IfOptimizing<AndThen<Structurize, RemoveDeadCodeButNoResource>>},
     .needs = {kNormal, kDeclared},
     .breaks = {kNoDeadCode, kDeclared}},
};

static_assert(!FindWrongOrder(kPipeline, Coverage::kWhole),
              "a pass needs a property that does not hold where it stands");

// The pass that the extensions at a point precede.
constexpr std::string_view PassAfter(ExtensionPoint point) {
  switch (point) {
    case ExtensionPoint::kAfterImport: return "bindings";
    case ExtensionPoint::kAfterPromotion: return "printf";
    case ExtensionPoint::kAfterPointers: return "synchronization";
  }
  return {};
}

}  // namespace

std::span<const Pass> Pipeline() { return kPipeline; }

std::vector<Pass> OptimizerForLegalInput() {
  Pass optimize = Pipeline().back();
  optimize.needs = {};
  // Types that the reader merged leave conversions that change nothing.
  return {{.name = "normalize", .steps = {Mend}}, optimize};
}

std::vector<Pass> PipelineWith(std::span<const Extension> extensions) {
  std::vector<Pass> passes;
  for (const Pass& pass : kPipeline) {
    for (const Extension& extension : extensions) {
      if (PassAfter(extension.point) == pass.name) passes.push_back(extension.pass);
    }
    passes.push_back(pass);
  }
  return passes;
}

}  // namespace spvlegal
