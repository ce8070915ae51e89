#include "core/verify/verifier.h"

#include <gtest/gtest.h>

#include <string>

#include "core/binary/reader.h"
#include "testing/assembly.h"
#include "testing/files.h"

namespace spvlegal {
namespace {

constexpr const char* kGlobals = R"(
  %pair = OpTypeStruct %u32 %f32
  %two = OpTypeArray %u32 %u32_2
  %m2 = OpTypeMatrix %v2f32 2
  %p_pair = OpTypePointer Function %pair
  %p_f32 = OpTypePointer Private %f32
  %p_generic = OpTypePointer Generic %u32
  %v2 = OpConstantNull %v2f32
  %v3 = OpConstantNull %v3f32
  %matrix = OpConstantNull %m2
  %both = OpConstantNull %pair
  %nowhere = OpConstantNull %p_pair
  %fn_u32 = OpTypeFunction %u32 %u32
  %identity = OpFunction %u32 None %fn_u32
  %parameter = OpFunctionParameter %u32
  %foreign = OpLabel
  %sum = OpIAdd %u32 %parameter %u32_0
  OpReturnValue %sum
  OpFunctionEnd
)";

std::string FaultOf(const Module& module, Rules rules = Rules::kInput) {
  const std::optional<Fault> fault = Verify(module, rules);
  return fault ? fault->message : "";
}

std::string FaultOfCode(const std::string& code, Rules rules = Rules::kInput) {
  return FaultOf(*test::ModuleOf(test::Shader(code, kGlobals)), rules);
}

struct Refusal {
  const char* text;
  const char* message;
};

void ExpectRefusal(const std::string& fault, const Refusal& refusal) {
  EXPECT_NE(fault.find(refusal.message), std::string::npos) << refusal.text << "\ngave: " << fault;
}

TEST(Verifier, AcceptsTheCorpus) {
  const auto files = test::FindFiles("testdata/corpus", ".spv");
  ASSERT_FALSE(files.empty());
  for (const auto& file : files) {
    Module module;
    ReadModule(test::ToWords(test::ReadFile(file)), module);
    // These are well typed only once their dialect is translated.
    if (module.from_rust_gpu || module.from_zig) continue;
    EXPECT_EQ(FaultOf(module), "") << file;
  }
}

TEST(Verifier, NamesThePlaceAndTheTypes) {
  EXPECT_EQ(FaultOfCode("OpBranch %b\n%b = OpLabel\n%x = OpNot %u32 %u32_1\n%y = OpIAdd %u32 %x %f32_1"),
            "OpIAdd (instruction 2 of block 2): operand 2 has type `f32`, but must be `u32`");
}

TEST(Verifier, RefusesIllFormedGlobals) {
  for (const Refusal& each : std::initializer_list<Refusal>{
           {"%t = OpTypeVector %u32 5", "lanes"},
           {"%t = OpTypeVector %v2u32 2", "not a scalar"},
           {"%t = OpTypeMatrix %f32 2", "column"},
           {"%t = OpTypeFloat 24", "16, 32 or 64"},
           {"!0x40016 %t !32 !0", "encoding"},
           {"%p = OpTypePointer PhysicalStorageBuffer %u32\n%v = OpVariable %p Private", "device address"},
           {"%t = OpTypeArray %void %u32_1", "element"},
           {"%t = OpTypeArray %u32 %f32_1", "length"},
           {"%t = OpTypeArray %u32 %u32", "length"},
           {"%t = OpTypeStruct %u32_1", "member"},
           {"%t = OpTypePointer Private %u32_1", "not a type"},
           {"%t = OpTypeSampledImage %u32", "image"},
           {"%c = OpConstantCompositeReplicateEXT %v2u32 %f32_1", "a part"},
           {"%c = OpConstantTrue %u32", "bool"},
           {"%c = OpConstantNull %void", "data"},
           {"%c = OpConstantComposite %v2u32 %u32_1", "as many parts"},
           {"%c = OpConstantComposite %v2u32 %u32_1 %f32_1", "a part has type `f32`"},
           {"%c = OpConstantComposite %v2u32 %u32_1 %u32", "not a constant"},
           {"%c = OpSpecConstantOp %u32 IAdd %u32_1 %u64_1", "operand 2"},
           {"%c = OpSpecConstantOp %u32 UConvert %u32_1", "same width"},
           {"%f = OpTypeFunction %u32\n%p = OpTypePointer PhysicalStorageBuffer %f", "no device address"},
           {"%v = OpVariable %u32 Private", "a pointer"},
           {"%v = OpVariable %p_u32 Private %f32_1", "initializer"},
           {"%v = OpVariable %p_u32 Private %v", "initializer"},
           {"%x = OpExtInst %f32 %glsl Sin %f32_1", "outside a function"},
       }) {
    ExpectRefusal(FaultOf(*test::ModuleOf(test::Shader("", each.text))), each);
  }
}

TEST(Verifier, RefusesMisplacedDecorations) {
  for (const Refusal& each : std::initializer_list<Refusal>{
           {"OpDecorate %main Block", "decoration Block"},
           {"OpDecorate %pair RowMajor", "decoration RowMajor"},
           {"OpDecorate %sum SpecId 1", "decoration SpecId"},
           {"OpDecorate %foreign Block", "block 1: it cannot have"},
           {"OpDecorate %foreign Uniform", "decoration Uniform"},
           {"OpDecorateId %sum UniformId %f32_1", "not an integer"},
           {"OpDecorate %pair FPRoundingMode RTE", "decoration FPRoundingMode"},
           {"OpMemberDecorate %pair 1 Offset 4\nOpMemberDecorate %pair 1 Offset 8", "Offset contradicts"},
           {"OpDecorate %pair Block\nOpDecorate %pair BufferBlock", "Block contradicts"},
       }) {
    ExpectRefusal(FaultOf(*test::ModuleOf(test::Shader("", kGlobals, each.text))), each);
  }
}

TEST(Verifier, RefusesABufferBlockOutsideUniform) {
  const std::string text =
      test::Shader("", "%t = OpTypeStruct %u32\n%p = OpTypePointer StorageBuffer %t\n%v = OpVariable %p StorageBuffer",
                   "OpDecorate %t BufferBlock");
  ExpectRefusal(FaultOf(*test::ModuleOf(text)), {"BufferBlock", "Uniform storage class"});
}

TEST(Verifier, RefusesAStructAsABuiltIn) {
  const std::string text =
      test::Shader("", "%t = OpTypeStruct %u32\n%p = OpTypePointer Input %t\n%v = OpVariable %p Input",
                   "OpDecorate %v BuiltIn VertexIndex");
  ExpectRefusal(FaultOf(*test::ModuleOf(text)), {"BuiltIn", "can be a built-in"});
}

TEST(Verifier, RefusesAWorkgroupSizeOfTwoLanes) {
  const std::string text =
      test::Shader("", "%size = OpConstantComposite %v2u32 %u32_1 %u32_1", "OpDecorate %size BuiltIn WorkgroupSize");
  ExpectRefusal(FaultOf(*test::ModuleOf(text)), {"%size", "decoration BuiltIn"});
}

TEST(Verifier, RefusesAnInstructionSetAsAnOperand) {
  const std::string text =
      test::Shader("%x = OpExtInst %void %set 1 %glsl", "", "%set = OpExtInstImport \"NonSemantic.A\"");
  ExpectRefusal(FaultOf(*test::ModuleOf(text)), {"%glsl", "not a value"});
}

TEST(Verifier, RefusesAMisalignedDeviceAddress) {
  const std::string text = test::Shader("", "%p = OpTypePointer PhysicalStorageBuffer %u32\n%t = OpTypeStruct %p",
                                        "OpMemberDecorate %t 0 Offset 4");
  ExpectRefusal(FaultOf(*test::ModuleOf(text)), {"Offset 4", "misaligned"});
}

TEST(Verifier, RefusesANoteAboutItself) {
  const std::string text =
      test::Shader("%x = OpExtInst %void %set 1 %x", "", "%set = OpExtInstImport \"NonSemantic.A\"");
  ExpectRefusal(FaultOf(*test::ModuleOf(text)), {"%x", "does not dominate"});
}

TEST(Verifier, RefusesIllTypedCode) {
  for (const Refusal& each : std::initializer_list<Refusal>{
           {"%x = OpIAdd %f32 %f32_1 %f32_1", "the result"},
           {"%x = OpIAdd %u32 %u32_1 %u64_1", "operand 2"},
           {"%x = OpFOrdEqual %bool %v2 %v2", "operand 1"},
           {"%x = OpConvertFToU %v2u32 %v3", "operand 1"},
           {"%x = OpBitcast %u32 %u64_1", "as large as"},
           {"%x = OpBitcast %f32 %nowhere", "pointer or integers"},
           {"%x = OpSelect %u32 %u32_1 %u32_1 %u32_1", "a bool"},
           {"%x = OpSelect %u32 %true %u32_1 %f32_1", "operand 3"},
           {"%x = OpLoad %u32 %u32_1", "a pointer"},
           {"%x = OpLoad %u32 %nowhere", "the value"},
           {"OpStore %nowhere %u32_1", "the value"},
           {"OpStore %nowhere %both Aligned 3", "power of two"},
           {"OpCopyMemorySized %nowhere %nowhere %u32_2 None Aligned 3", "power of two"},
           {"OpCopyMemory %nowhere %nowhere MakePointerVisible|NonPrivatePointer %f32_1", "a scope"},
           {"%i1 = OpTypeInt 1 0\n%c = OpConstant %i1 1\n%x = OpAccessChain %p_f32 %nowhere %c", "names a member"},
           {"OpMemberDecorateIdEXT %pair 0 OffsetIdEXT %u32_1", "inside a function"},
           {"%x = OpCompositeConstructReplicateEXT %v2u32 %nowhere", "a part"},
           {"%x = OpGroupNonUniformAll %bool %u64_1 %true", "the scope"},
           {"OpStore %nowhere %both MakePointerAvailable %nowhere", "optional operand"},
           {"%x = OpAccessChain %p_u32 %nowhere %u32_2", "names a member"},
           {"%x = OpAccessChain %p_u32 %nowhere %u32_0 %u32_0", "a composite"},
           {"%x = OpAccessChain %p_u32 %nowhere %u32_1", "points to"},
           {"%x = OpPtrAccessChain %p_pair %nowhere %f32_1", "an index"},
           {"%x = OpArrayLength %u32 %nowhere 1", "runtime array"},
           {"%x = OpCompositeExtract %f32 %v2 2", "out of range"},
           {"%x = OpCompositeExtract %u32 %both 1", "the result"},
           {"%x = OpCompositeInsert %pair %u32_1 %both 1", "the new part"},
           {"%x = OpCompositeConstruct %v3f32 %v2 %v2", "as many parts"},
           {"%x = OpCompositeConstruct %pair %u32_1 %f32_1 %f32_1", "more parts"},
           {"%x = OpVectorShuffle %v2f32 %v2 %v3 0 5", "out of range"},
           {"%x = OpMatrixTimesVector %v2f32 %matrix %v3", "fit together"},
           {"%x = OpIAddCarry %pair %u32_1 %u32_1", "the result"},
           {"%x = OpAtomicIAdd %u32 %nowhere %u32_1 %f32_1 %u32_1", "operand 3"},
           {"%x = OpAtomicIAdd %u32 %nowhere %u32_1 %u32_0 %u32_1", "the value"},
           {"%i32 = OpTypeInt 32 1\n%x = OpUDiv %i32 %u32_1 %u32_1", "unsigned"},
           {"%v = OpVariable %p_u32 Function\nOpCopyMemory %v %nowhere", "the source"},
           {"%x = OpLoad %pair %nowhere MakePointerAvailable|NonPrivatePointer %u32_1", "only a store"},
           {"%x = OpLoad %pair %nowhere MakePointerVisible %u32_1", "lacks NonPrivatePointer"},
           {"%x = OpBitcast %v2u32 %nowhere", "as large as a pointer"},
           {"%p = OpTypePointer PhysicalStorageBuffer %u32\n%x = OpAccessChain %p %nowhere %u32_0", "device address"},
           {"%i32 = OpTypeInt 32 1\n%c = OpConstant %i32 1\n%v = OpVariable %p_u32 Function\n"
            "%x = OpAtomicIAdd %u32 %v %u32_1 %u32_0 %c",
            "the value has type `i32`"},
           {"%x = OpImageTexelPointer %p_u32 %nowhere %u32_0 %u32_0", "a pointer to an image"},
           {"%x = OpImageSparseRead %pair %u32_1 %u32_1", "an image"},
           {"%x = OpImageSparseSampleProjImplicitLod %pair %u32_1 %u32_1", "reserved"},
           {"%x = OpGroupNonUniformIAdd %u32 %u32_2 ClusteredReduce %u32_1", "cluster size"},
           {"%x = OpVectorTimesScalar %f32 %f32_1 %f32_1", "a vector"},
           {"%t = OpTypeAccelerationStructureKHR\n%x = OpConvertUToAccelerationStructureKHR %t %u32_1", "64 bits"},
           {"OpRayQueryTerminateKHR %nowhere", "a pointer to a ray query"},
           {"%p = OpTypePointer PhysicalStorageBuffer %u32\n%a = OpConvertUToPtr %p %u64_1\nOpStore %a %u32_1 Aligned "
            "0",
            "power of two"},
           {"%x = OpFreezeKHR %u32 %nowhere", "the operand"},
           {"%x = OpSubgroupAnyKHR %p_u32 %true", "cannot be a pointer"},
           {"%x = OpFunctionCall %u32 %identity", "as many arguments"},
           {"%x = OpFunctionCall %u32 %identity %f32_1", "an argument"},
           {"%x = OpFunctionCall %f32 %identity %u32_1", "the result"},
           {"%x = OpExtInst %f32 %glsl Sin %u32_1", "operand 1"},
           {"%x = OpExtInst %f32 %glsl !26 %f32_1", "too few"},
           {"%x = OpExtInst %f32 %glsl !999 %f32_1", "no instruction"},
           {"%x = OpExtInst %u32 %glsl PackHalf2x16 %v3", "packs"},
           {"OpReturnValue %u32_1\n%b = OpLabel", "the value"},
           {"OpBranchConditional %u32_1 %b %b\n%b = OpLabel", "the condition"},
           {"OpSwitch %u32_1 %b 1 %b 1 %b\n%b = OpLabel", "same value"},
           {"OpBranch %b\n%b = OpLabel\n%x = OpPhi %u32 %f32_1 %start", "incoming"},
       }) {
    ExpectRefusal(FaultOfCode(each.text), each);
  }
}

TEST(Verifier, RefusesOperandsOutOfScope) {
  for (const Refusal& each : std::initializer_list<Refusal>{
           {"%x = OpNot %u32 %u32", "not a value"},
           {"%x = OpNot %u32 %start", "not a value"},
           {"%x = OpNot %u32 %identity", "not a value"},
           {"%x = OpNot %u32 %sum", "not defined in this function"},
           {"%x = OpNot %u32 %parameter", "not defined in this function"},
           {"%x = OpNot %u32 %x", "does not dominate"},
           {"%x = OpNot %u32 %y\n%y = OpNot %u32 %u32_1", "does not dominate"},
           {"OpBranchConditional %true %a %b\n%a = OpLabel\n%x = OpNot %u32 %u32_1\nOpBranch %b\n"
            "%b = OpLabel\n%y = OpNot %u32 %x",
            "does not dominate"},
           {"OpBranchConditional %true %a %b\n%a = OpLabel\n%x = OpNot %u32 %u32_1\nOpBranch %b\n"
            "%b = OpLabel\n%y = OpPhi %u32 %x %a %x %start",
            "does not dominate"},
           {"OpBranch %foreign\n%b = OpLabel", "no block of this function"},
           {"OpBranch %u32_1\n%b = OpLabel", "no block of this function"},
           {"OpCapability Int8", "inside a function"},
       }) {
    ExpectRefusal(FaultOfCode(each.text), each);
  }
}

TEST(Verifier, AcceptsRelaxedCode) {
  for (const char* code : {
           "%v = OpVariable %p_generic Function\n%x = OpSelect %p_f32 %true %v %nowhere",
           "%x = OpBitcast %p_u32 %nowhere\n%y = OpPtrAccessChain %p_generic %x %u64_1",
           "%x = OpVectorTimesMatrix %v2f32 %v2 %matrix\n%y = OpOuterProduct %m2 %v2 %x",
           "OpBranch %a\n%b = OpLabel\n%y = OpNot %u32 %x\nOpReturn\n%a = OpLabel\n%x = OpNot %u32 %u32_1\nOpBranch "
           "%b\n"
           "%unreachable = OpLabel\n%z = OpNot %u32 %z",
       }) {
    EXPECT_EQ(FaultOfCode(code, Rules::kMended), "") << code;
    EXPECT_EQ(FaultOfCode(code), "") << code;
  }
}

TEST(Verifier, AcceptsHarmlessFaultsUntilMended) {
  for (const Refusal& each : std::initializer_list<Refusal>{
           {"OpBranch %start\n%b = OpLabel", "first block"},
           {"%x = OpNot %u32 %u32_1\n%v = OpVariable %p_u32 Function %x", "initializer"},
           {"OpStore %v %u32_1\n%v = OpVariable %p_u32 Function", "top of the function"},
           {"OpBranch %b\n%b = OpLabel\n%x = OpPhi %u32 %u32_1 %start %x %b", "predecessors"},
           {"OpSelectionMerge %b None\n%x = OpNot %u32 %u32_1\nOpBranchConditional %true %b %b\n%b = OpLabel",
            "before the terminator"},
       }) {
    EXPECT_EQ(FaultOfCode(each.text), "") << each.text;
    ExpectRefusal(FaultOfCode(each.text, Rules::kMended), each);
  }
}

TEST(Verifier, ComparesSharedPartsOnce) {
  std::string globals = "%a0 = OpTypeStruct %u32\n%b0 = OpTypeStruct %u32\n";
  for (int level = 1; level <= 100; ++level) {
    for (const std::string side : {"%a", "%b"}) {
      const std::string part = " " + side + std::to_string(level - 1);
      globals.append(side).append(std::to_string(level)).append(" = OpTypeStruct").append(part).append(part) += "\n";
    }
  }
  globals += "%zero = OpConstantNull %a100";
  EXPECT_EQ(FaultOf(*test::ModuleOf(test::Shader("%x = OpCopyLogical %b100 %zero", globals, "OpName %a0 \"a\""))), "");
}

TEST(Verifier, FindsWhatAPassErased) {
  const auto module = test::ModuleOf(test::Shader("%x = OpNot %u32 %u32_1\n%y = OpNot %u32 %x"));
  module->functions[0]->entry()->first()->Erase();
  ExpectRefusal(FaultOf(*module, Rules::kRewritten), {"erased", "not in the module"});
}

}  // namespace
}  // namespace spvlegal
