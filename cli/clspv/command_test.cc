// The flags, the objects and the build log of spvlegal-clspv.
#include "cli/clspv/clspv_test.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST_F(Clspv, LinksObjectsAndLibraries) {
  Write("shared.h", "inline int twice(int x) { return 2 * x; }\nint part(int x);\n");
  Write("a.cl", "#include <shared.h>\nkernel void k(global int* out) { *out = twice(part(3)); }");
  Write("b.cl", "#include <shared.h>\nextern constant int base; int part(int x) { return twice(x) + base; }");
  Write("c.cl", "constant int base = 100;");
  for (const std::string name : {"a", "b", "c"}) {
    ASSERT_EQ(Run({name + ".cl", "--output-format=bc", "-I.", "-o", name + ".bc"}).errors, "");
    EXPECT_TRUE(Read(name + ".bc").starts_with("BC\xC0\xDE"));
  }
  ASSERT_EQ(Run({"b.bc", "c.bc", "-x", "ir", "--output-format=bc", "-o", "library.bc"}).errors, "");
  ExpectFailure(Run({"a.bc", "-x", "ir", "-o", "out.spv"}), 1, "`part`");
  Write("short.bc", Read("a.bc").substr(0, 100));
  ExpectFailure(Run({"short.bc", "-x", "ir", "-o", "out.spv"}), 1, "cut short");
  EXPECT_THAT(Results<int>(Load(Run({"a.bc", "library.bc", "-x", "ir", "-o", "out.spv"})), 1), ElementsAre(212));
}

TEST_F(Clspv, TakesLlvmIr) {
  Write("in.ll", R"(target triple = "spir"
    define spir_kernel void @k(ptr addrspace(1) %out) {
      store i32 5, ptr addrspace(1) %out
      ret void
    })");
  EXPECT_THAT(Results<int>(Load(Run({"in.ll", "-x", "ir", "-o", "out.spv"})), 1), ElementsAre(5));
}

TEST_F(Clspv, TheLogHasClangsMessages) {
  ExpectFailure(Compile("kernel void k(void) {\n  missing = 1;\n}"), 1, "source.cl:2:3: error: use of undeclared");
  const std::string warns = "#warning mind this\nkernel void k(void) {}";
  ExpectFailure(Compile(warns, {"-Werror"}), 1, "mind this");
  EXPECT_THAT(Compile(warns).errors, HasSubstr("warning: mind this"));
  EXPECT_EQ(Compile(warns, {"-w"}).errors, "");
  const ProcessResult loose = Compile("kernel void k(global float* v) { global float2* pairs = v; }");
  EXPECT_EQ(loose.status, 0);
  EXPECT_THAT(loose.errors, HasSubstr("warning: incompatible pointer types"));
}

TEST_F(Clspv, SaysWhatIsWrongWithTheCommand) {
  ExpectFailure(Compile("", {"-pod-ubo"}), 2, "`-pod-ubo` is not supported");
  ExpectFailure(Compile("", {"-cl-fp32-correctly-rounded-divide-sqrt"}), 2, "is not supported");
  ExpectFailure(Compile("", {"-spv-version=2.0"}), 2, "takes one of 1.0,");
  ExpectFailure(Compile("", {"-max-pushconstant-size=64"}), 2, "at least 128");
  ExpectFailure(Compile("", {"--spvlegal-nothing"}), 2, "`nothing` does not exist");
  ExpectFailure(Run({"-o"}), 2, "`-o` needs a value");
  ExpectFailure(Run({}), 2, "no input");
  ExpectFailure(Run({"absent.cl"}), 1, "absent.cl: cannot read");
  ExpectFailure(Run({"source.cl"}, {"SPVLEGAL_CLANG=no-such-clang"}), 1, "there is no `no-such-clang`");
  ExpectFailure(Run({"source.cl"}, {"SPVLEGAL_LLVM_SPIRV=no-such-tool"}), 1, "there is no `no-such-tool`");
}

TEST_F(Clspv, AProgramSeesOnlyTheDevicesFeatures) {
  const std::string source = R"(
    kernel void k(global int* out) {
      out[0] = sizeof(size_t);
    #ifdef cl_khr_fp64
      out[1] = 1;
    #endif
    #ifdef __opencl_c_atomic_scope_device
      out[2] = 1;
    #endif
    #if defined(cl_khr_int64_base_atomics) || defined(__opencl_c_pipes)
      out[3] = 1;
    #endif
    })";
  EXPECT_THAT(Results<int>(Build(source, {"-cl-std=CL3.0", "-fp64=0", "-arch=spir64"}), 4), ElementsAre(8, 0, 0, 0));
  EXPECT_THAT(
      Results<int>(Build(source, {"-cl-std=CL3.0", "-enable-feature-macros=__opencl_c_atomic_scope_device"}), 4),
      ElementsAre(4, 1, 1, 0));
}

TEST_F(Clspv, AsksForTheFloatModesOfTheDevice) {
  const ClvkHost host = Build("kernel void k(global float* v) { *v *= *v; }", {"-denorm-preserve=32"});
  EXPECT_THAT(host.capabilities(), Contains(spv::CapabilityDenormPreserve));
  EXPECT_THAT(host.capabilities(), Contains(spv::CapabilityRoundingModeRTE));
}

TEST_F(Clspv, AlignedHalvesStepByFour) {
  const ClvkHost host = Build("kernel void k(global float* out, global half* in) { *out = vloada_half3(1, in).x; }");
  std::vector arguments = {Data<float>({0}), Data<uint16_t>({0, 0, 0, 0x3C00, 0x4000, 0, 0})};
  host.Launch("k", {}, arguments);
  EXPECT_THAT(arguments[0].resource.As<float>(), ElementsAre(2));
}

TEST_F(Clspv, ConversionsKeepTheirSigns) {
  const ClvkHost host = Build(R"(
    kernel void k(global int* out) {
      char minus = out[0] - 3;
      out[0] = convert_uint(minus);
      out[1] = convert_uchar_sat(out[1] - 3);
      out[2] = convert_int((uchar)minus);
    })");
  EXPECT_THAT(Results<int>(host, 3), ElementsAre(-3, 0, 253));
}

}  // namespace
}  // namespace spvlegal::test
