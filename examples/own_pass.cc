// A front end that runs spvlegal with a pass of its own: products are rounded before they are added, as on a CPU
// without fused multiply-add. docs/architecture.md walks through it.
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "core/ir/builder.h"
#include "core/ir/views.h"
#include "driver/driver.h"
#include "passes/pipeline.h"
#include "passes/properties/properties.h"
#include "run_saxpy.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

int split_count = 0;

bool SplitFusedProducts(PassContext& context) {
  const Inst* opencl = context.module().FindInstructionSet("OpenCL.std");
  Builder builder(context.module());
  context.module().ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpExtInst) return;
    const ExtInstOp call(inst);
    if (call.set() != opencl || call.number() != OpenCLLIB::Fma) return;
    Inst* product = builder.Before(inst).Binary(spv::OpFMul, call.argument(0), call.argument(1));
    builder.Replace(inst, builder.Binary(spv::OpFAdd, product, call.argument(2)));
    ++split_count;
  });
  return split_count != 0;
}

constexpr Pass kUnfuse = {
    .name = "unfuse",
    .summary = "Round each product before it is added",
    .steps = {SplitFusedProducts},
    .needs = {kNormal},
};

}  // namespace
}  // namespace spvlegal

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: own_pass saxpy.spv\n";
    return 2;
  }
  std::ifstream file(argv[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const spvlegal::InputBytes input = {argv[1], bytes};

  spvlegal::DriverOptions options;
  options.extensions.push_back({spvlegal::ExtensionPoint::kAfterImport, spvlegal::kUnfuse});
  options.verify_each = true;
  const spvlegal::Outcome outcome = spvlegal::RunDriver({&input, 1}, options);
  for (const spvlegal::Diagnostic& diagnostic : outcome.diagnostics) std::cerr << diagnostic.message << "\n";
  if (outcome.words.empty()) return 1;

  std::cout << "split " << spvlegal::split_count << " products\n";
  return RunSaxpy(outcome.words.data(), outcome.words.size());
}
