// Features that code needs although spirv-val asks for no capability: `--reflect` lists them, and the validation layer
// is content with that list.
#include <gtest/gtest.h>

#include "testing/files.h"
#include "testing/text_case.h"
#include "testing/validation_layer.h"

namespace spvlegal::test {
namespace {

ToolRun RunText(const std::string& text) {
  return RunToolWithReflection(ParseTextCases(text, ReadFile("testdata/passes/common.spvasm")).at(0));
}

// `declarations` may be in any order, and %main is the entry point's function.
ToolRun Legalize(const std::string& declarations, const std::string& code = "") {
  std::string text = ";; case only\n;; valid\n;; use scalars\nOpCapability Shader\n";
  if (declarations.find("OpMemoryModel") == std::string::npos) text += "OpMemoryModel Logical GLSL450\n";
  text += declarations + "\n%main = OpFunction %void None %fn_void\n%start = OpLabel\n" + code +
          "\nOpReturn\nOpFunctionEnd\n";
  return RunText(text);
}

void ExpectFeatures(const ToolRun& run, const std::set<std::string>& features) {
  ASSERT_TRUE(run.module) << run.errors;
  const DeviceNeeds needs = ReflectedNeeds(run.reflection);
  EXPECT_EQ(needs.features, features);
  EXPECT_EQ(RunUnderLayer(needs, *run.module).errors, "");
}

void ExpectNoComplaintOrNoOutput(const ToolRun& run) {
  EXPECT_EQ(run.module ? RunUnderLayer(ReflectedNeeds(run.reflection), *run.module).errors : "", "");
}

std::string Compute(const std::string& interface) {
  return "OpEntryPoint GLCompute %main \"main\" " + interface + "\nOpExecutionMode %main LocalSize 1 1 1\n";
}

std::string Fragment(const std::string& interface) {
  return "OpEntryPoint Fragment %main \"main\" " + interface + "\nOpExecutionMode %main OriginUpperLeft\n";
}

std::string Geometry(const std::string& interface) {
  return "OpCapability Geometry\nOpEntryPoint Geometry %main \"main\" " + interface + R"(
    OpExecutionMode %main InputPoints
    OpExecutionMode %main OutputPoints
    OpExecutionMode %main OutputVertices 1
    OpExecutionMode %main Invocations 1
  )";
}

std::string Tessellation(const std::string& interface) {
  return "OpCapability Tessellation\nOpEntryPoint TessellationEvaluation %main \"main\" " + interface +
         "\nOpExecutionMode %main Triangles\n";
}

const std::string kBound = "OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0\n";

// %v is a block of one %item.
std::string Block(const std::string& storage, const std::string& item) {
  return "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\n" + item +
         "\n%block = OpTypeStruct %item\n%p_block = OpTypePointer " + storage + " %block\n%v = OpVariable %p_block " +
         storage + "\n";
}

const std::string kByte = "OpCapability Int8\n%item = OpTypeInt 8 0";
const std::string kHalf = "OpCapability Float16\n%item = OpTypeFloat 16";

TEST(Features, OfNarrowData) {
  const std::string load = "%all = OpLoad %block %v";
  ExpectFeatures(Legalize(Compute("%v") + kBound + Block("StorageBuffer", kByte), load),
                 {"shaderInt8", "storageBuffer8BitAccess"});
  ExpectFeatures(Legalize(Compute("%v") + kBound + Block("Uniform", kHalf), load),
                 {"shaderFloat16", "storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"});
  ExpectFeatures(Legalize(Compute("%v") + Block("PushConstant", kByte), load), {"shaderInt8", "storagePushConstant8"});
  ExpectFeatures(Legalize(Fragment("%v") + kHalf + R"(
    OpDecorate %v Location 0
    %p = OpTypePointer Input %item
    %v = OpVariable %p Input)"),
                 {"shaderFloat16", "storageInputOutput16"});
}

TEST(Features, OfNarrowDataAtAnAddress) {
  ExpectFeatures(Legalize(Compute("") + kByte + R"(
    OpCapability Int64
    OpCapability PhysicalStorageBufferAddresses
    OpMemoryModel PhysicalStorageBuffer64 GLSL450
    %u64 = OpTypeInt 64 0
    %address = OpConstant %u64 64
    %p = OpTypePointer PhysicalStorageBuffer %item)",
                          "%at = OpConvertUToPtr %p %address\n%byte = OpLoad %item %at Aligned 1"),
                 {"bufferDeviceAddress", "shaderInt64", "shaderInt8", "storageBuffer8BitAccess"});
}

TEST(Features, OfNarrowDataInAWorkgroupBlock) {
  ExpectFeatures(Legalize(Compute("%v") + Block("Workgroup", kHalf) + R"(
    OpCapability WorkgroupMemoryExplicitLayoutKHR
    OpCapability WorkgroupMemoryExplicitLayout16BitAccessKHR
    OpExtension "SPV_KHR_workgroup_memory_explicit_layout")"),
                 {"shaderFloat16", "workgroupMemoryExplicitLayout", "workgroupMemoryExplicitLayout16BitAccess"});
}

TEST(Features, ThatACapabilityImplies) {
  ExpectFeatures(Legalize(Compute("") + "OpCapability VariablePointers"),
                 {"variablePointers", "variablePointersStorageBuffer"});
  ExpectFeatures(Legalize(Compute("") + "OpCapability Int64Atomics\n%u64 = OpTypeInt 64 0"),
                 {"shaderBufferInt64Atomics", "shaderInt64"});
}

const std::string kPerVertex = R"(
  OpDecorate %vertex Block
  OpMemberDecorate %vertex 0 BuiltIn PointSize
  OpMemberDecorate %vertex 1 BuiltIn ClipDistance
  OpMemberDecorate %vertex 2 BuiltIn CullDistance
  %distances = OpTypeArray %f32 %u32_1
  %vertex = OpTypeStruct %f32 %distances %distances
  %p_vertex = OpTypePointer Output %vertex
  %p_out = OpTypePointer Output %f32
  %zero = OpConstant %f32 0
  %v = OpVariable %p_vertex Output
)";

std::string StoreTo(const std::string& path) { return "%at = OpAccessChain %p_out %v " + path + "\nOpStore %at %zero"; }

TEST(Features, OfTheMembersOfAVertexThatAreUsed) {
  const std::string vertex = "OpEntryPoint Vertex %main \"main\" %v" + kPerVertex;
  ExpectFeatures(Legalize(vertex, StoreTo("%u32_0")), {});
  ExpectFeatures(Legalize(vertex, StoreTo("%u32_1 %u32_0")), {"shaderClipDistance"});
  ExpectFeatures(Legalize(vertex, StoreTo("%u32_2 %u32_0")), {"shaderCullDistance"});
  ExpectFeatures(Legalize(Geometry("%v") + kPerVertex), {"geometryShader"});
  ExpectFeatures(Legalize(Geometry("%v") + kPerVertex, StoreTo("%u32_0")),
                 {"geometryShader", "shaderTessellationAndGeometryPointSize"});
  ExpectFeatures(Legalize(Tessellation("%v") + kPerVertex, StoreTo("%u32_0")),
                 {"tessellationShader", "shaderTessellationAndGeometryPointSize"});
}

TEST(Features, OfMultiviewInEachStage) {
  const std::string view = R"(
    OpCapability MultiView
    OpDecorate %v BuiltIn ViewIndex
    %p = OpTypePointer Input %u32
    %v = OpVariable %p Input
  )";
  ExpectFeatures(Legalize(Geometry("%v") + view), {"geometryShader", "multiview", "multiviewGeometryShader"});
  ExpectFeatures(Legalize(Tessellation("%v") + view),
                 {"tessellationShader", "multiview", "multiviewTessellationShader"});
  ExpectFeatures(Legalize(view + R"(
    OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpEntryPoint MeshEXT %main "main" %v
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main OutputPoints
    OpExecutionMode %main OutputVertices 1
    OpExecutionMode %main OutputPrimitivesEXT 1)"),
                 {"meshShader", "multiview", "multiviewMeshShader"});
}

std::string Image(const std::string& shape) {
  return kBound + "%image = OpTypeImage %f32 " + shape +
         "\n%p = OpTypePointer UniformConstant %image\n%v = OpVariable %p UniformConstant\n";
}

TEST(Features, OfAStorageImageWithoutAFormat) {
  const std::string image = Compute("%v") + Image("2D 0 0 0 2 Unknown");
  ExpectFeatures(Legalize(image), {"shaderStorageImageReadWithoutFormat", "shaderStorageImageWriteWithoutFormat"});
  ExpectFeatures(Legalize(image + "OpDecorate %v NonReadable"), {"shaderStorageImageWriteWithoutFormat"});
  ExpectFeatures(Legalize(image + ";; args --target-env vulkan1.3"), {});
}

TEST(Features, OfAnInputAttachmentWithoutAnIndex) {
  ExpectFeatures(Legalize(Fragment("%v") + Image("SubpassData 0 0 0 2 Unknown") + "OpCapability InputAttachment"),
                 {"dynamicRenderingLocalRead"});
}

TEST(Features, AKernelThatCountsSubgroupsNeedsThemFull) {
  const auto is_asked = [](const std::string& built_in) {
    const std::string text = ";; case only\n;; valid\n;; use opencl\nOpDecorate %v BuiltIn " + built_in + R"(
      %p = OpTypePointer Input %u32
      %v = OpVariable %p Input
      ;; use begin_kernel
      %result = OpLoad %u32 %v
      ;; use end_kernel)";
    return RunText(text).reflection.find(R"("full_subgroups": true)") != std::string::npos;
  };
  EXPECT_TRUE(is_asked("SubgroupLocalInvocationId"));
  EXPECT_TRUE(is_asked("SubgroupSize"));
  EXPECT_TRUE(is_asked("NumSubgroups"));
  EXPECT_FALSE(is_asked("WorkDim"));
}

// The three below have no rule in reflection, because no output needs their features.

TEST(Features, AnOffsetOfAFetchNeedsNoMaintenance8) {
  const std::string declarations = Compute("%v") + Image("2D 0 0 0 1 Unknown") + R"(
    OpCapability ImageGatherExtended
    %v2 = OpTypeVector %u32 2
    %v4 = OpTypeVector %f32 4)";
  ExpectNoComplaintOrNoOutput(Legalize(declarations, R"(
    %handle = OpLoad %image %v
    %at = OpImageQuerySizeLod %v2 %handle %u32_0
    %texel = OpImageFetch %v4 %handle %at Offset %at
    OpCapability ImageQuery)"));
}

TEST(Features, AUniformBufferNeedsNoStandardLayout) {
  const std::string words = "OpDecorate %item ArrayStride 4\n%item = OpTypeArray %u32 %u32_4";
  ExpectNoComplaintOrNoOutput(
      Legalize(Compute("%v") + kBound + Block("Uniform", words), "%all = OpLoad %block %v Volatile"));
}

TEST(Features, AWorkgroupBlockNeedsNoScalarLayout) {
  const std::string triples = "OpDecorate %item ArrayStride 12\n%item = OpTypeArray %v3u32 %u32_4";
  const ToolRun run = Legalize(Compute("%v") + Block("Workgroup", triples) + R"(
    ;; args --scalar-block-layout
    OpCapability WorkgroupMemoryExplicitLayoutKHR
    OpExtension "SPV_KHR_workgroup_memory_explicit_layout")",
                               "%all = OpLoad %block %v Volatile");
  EXPECT_EQ(run.status, 1);
  EXPECT_NE(run.errors.find("in the scalar layout"), std::string::npos) << run.errors;
}

}  // namespace
}  // namespace spvlegal::test
