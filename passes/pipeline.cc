#include "passes/pipeline.h"

#include "passes/finish/capabilities.h"
#include "passes/finish/version.h"
#include "passes/import/check_input.h"
#include "passes/interface/interface_lists.h"
#include "passes/kernel/arguments.h"
#include "passes/kernel/built_ins.h"
#include "passes/kernel/execution_modes.h"
#include "passes/simplify/dead_code.h"

namespace spvlegal {
namespace {

constexpr bool kAfterErrors = true;

constexpr Pass kPipeline[] = {
    // Import: one well-formed module, whatever the producer's habits.
    {"check-input", "Refuse an ill-formed or ill-typed module", CheckInput},

    // Nothing that is dead may cause an error or cost time, so it goes before anything is judged.
    {"dead-code", "Remove unreachable blocks and unused values, functions and variables", RemoveDeadCode, kAfterErrors},

    // The OpenCL flavour. It turns library calls into loads and stores, so it precedes all work on pointers.
    {"kernel-arguments", "Turn kernels into compute shaders, and their parameters into resources",
     LowerKernelArguments},
    {"kernel-modes", "Give each kernel its workgroup size", LowerKernelModes},
    {"kernel-built-ins", "Compute OpenCL's work-item built-ins from Vulkan's", LowerKernelBuiltIns},

    // Function ABIs and local variables. What they remove keeps no zombie alive.

    // Pointers. From here on each is an access chain into a variable, with that variable's storage class.

    // Lowering of values. Math comes first, since its routines use any vector and integer width.

    // Control flow. It follows every pass that makes blocks.

    // Interface. Only what an entry point really uses is listed, and can clash.
    {"final-dead-code", "Remove what the passes above left unused", RemoveDeadCode},
    {"interface-lists", "List the variables that each entry point uses", ListInterfaces},

    // Finish.
    {"version", "Choose the SPIR-V version and follow its rules", FitVersion},
    {"capabilities", "Declare what the code needs, and refuse what Vulkan does not have", DeclareCapabilities},
};

}  // namespace

std::span<const Pass> Pipeline() { return kPipeline; }

}  // namespace spvlegal
