// Inputs that are small but claim much, or that are deep. Each runs with little memory and a small stack.
#include <string>

#include "cli/tool_test.h"

namespace spvlegal::test {
namespace {

const std::string kConfined = "ulimit -v 262144; ulimit -s 256; spvlegal ";

// %main calls %fn0 with a pointer to a word of a buffer, and %scratch is an array of 4 GiB.
std::string Shader(const std::string& functions) {
  return R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpDecorate %data Binding 0
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%zero = OpConstant %u32 0
%length = OpConstant %u32 1073741824
%huge = OpTypeArray %u32 %length
%nothing = OpConstantNull %huge
%p_huge = OpTypePointer Generic %huge
%p_u32 = OpTypePointer Generic %u32
%p_f32 = OpTypePointer Generic %f32
%data = OpVariable %p_u32 StorageBuffer
%scratch = OpVariable %p_huge Private %nothing
%fn_void = OpTypeFunction %void
%fn_pointer = OpTypeFunction %void %p_u32
%main = OpFunction %void None %fn_void
%start = OpLabel
%call = OpFunctionCall %void %fn0 %data
OpReturn
OpFunctionEnd
)" + functions;
}

// `code` may use its parameter, %p<number>.
std::string Function(int number, const std::string& code) {
  const std::string n = std::to_string(number);
  return "%fn" + n + " = OpFunction %void None %fn_pointer\n%p" + n + " = OpFunctionParameter %p_u32\n%b" + n +
         " = OpLabel\n" + code + "\nOpReturn\nOpFunctionEnd\n";
}

TEST_F(Tool, SpendsNothingOnIdsThatAHeaderOnlyClaims) {
  Write("ids.spv", binary().substr(0, 40).replace(12, 4, "\xFF\xFF\xFF\xFF"));
  ExpectFailure(kConfined + "ids.spv -o out.spv", 1, "claims 4294967295 ids, past the id bound limit");
}

TEST_F(Tool, SpendsNothingOnTheSizeOfAnArray) {
  Write("array.txt", Shader(Function(0, R"(
    %index = OpLoad %u32 %p0
    %word = OpAccessChain %p_u32 %scratch %index
    %float = OpBitcast %p_f32 %word
    %value = OpLoad %f32 %float
    %bits = OpBitcast %u32 %value
    OpStore %p0 %bits)")));
  ExpectSuccess(kConfined + "array.txt -o out.spv && test $(wc -c <out.spv) -lt 2000");
}

TEST_F(Tool, NamesTheLimitsOnCasesAndMembers) {
  std::string cases;
  std::string members;
  for (int i = 0; i < 16'384; ++i) {
    cases += " " + std::to_string(i) + " %case";
    members += " %u32";
  }
  Write("cases.txt", Shader(Function(0, "%x = OpLoad %u32 %p0\nOpSwitch %x %end" + cases +
                                            "\n%case = OpLabel\nOpStore %p0 %zero\nOpBranch %end\n%end = OpLabel")));
  ExpectFailure("spvlegal cases.txt -o out.spv", 1, "error[limit]: 16384 cases");
  Write("members.txt",
        Shader("%wide = OpTypeStruct" + members +
               "\n%p_wide = OpTypePointer Workgroup %wide\n%tile = OpVariable %p_wide Workgroup\n" +
               Function(0, "%word = OpAccessChain %p_u32 %tile %zero\n%x = OpLoad %u32 %word\nOpStore %p0 %x")));
  ExpectFailure("spvlegal members.txt -o out.spv", 1, "error[limit]: 16384 members");
}

TEST_F(Tool, BoundsItsDiagnostics) {
  constexpr int kDepth = 1'500;
  std::string marks = "OpName %fn0 \"_ZN5space4stepEPj\"\n";
  std::string functions = Function(kDepth, "");
  for (int i = 0; i < kDepth; ++i) {
    const std::string n = std::to_string(i);
    marks += "OpDecorateString %z" + n + " UserTypeGOOGLE \"Zfault " + n + "\"\n";
    functions += Function(i, "%z" + n + " = OpIAdd %u32 %zero %zero\nOpStore %p" + n + " %z" + n + "\n%c" + n +
                                 " = OpFunctionCall %void %fn" + std::to_string(i + 1) + " %p" + n);
  }
  std::string module = Shader(functions);
  Write("zombies.txt", module.insert(module.find("OpDecorate"), marks));
  const ProcessResult result = Shell("spvlegal zombies.txt -o out.spv --diagnostics-format sarif");
  EXPECT_EQ(result.status, 1);
  EXPECT_LT(result.errors.size(), 4'000'000);
  EXPECT_THAT(result.errors, ::testing::HasSubstr("more than 1000 errors"));
  EXPECT_THAT(Shell("spvlegal zombies.txt -o out.spv").errors, ::testing::HasSubstr("space::step(unsigned int*)"));
}

TEST_F(Tool, TakesADeepCallChain) {
  constexpr int kDepth = 10'000;
  std::string functions = Function(kDepth, "OpStore %p" + std::to_string(kDepth) + " %zero");
  for (int i = 0; i < kDepth; ++i) {
    const std::string n = std::to_string(i);
    functions += Function(i, "%c" + n + " = OpFunctionCall %void %fn" + std::to_string(i + 1) + " %p" + n);
  }
  Write("calls.txt", Shader(functions));
  // spirv-val is quadratic in the depth.
  ExpectSuccess(kConfined + "--no-validate calls.txt -o out.spv");
}

}  // namespace
}  // namespace spvlegal::test
