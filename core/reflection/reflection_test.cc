#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "testing/assembly.h"
#include "testing/files.h"
#include "testing/process.h"
#include "testing/vulkan_runner.h"

namespace spvlegal::test {
namespace {

using nlohmann::json;

struct Output {
  std::vector<uint32_t> words;
  json whole;
  json entry;
};

Output Legalize(const std::string& input, std::vector<std::string> arguments = {}) {
  const ScratchFolder folder;
  WriteFile(folder / "in.spv", input);
  arguments.insert(arguments.end(), {"in.spv", "-o", "out.spv", "--reflect", "out.json"});
  const ProcessResult run = RunTool(arguments, {.folder = folder.path()});
  if (run.status != 0) throw std::runtime_error(run.errors);
  const json whole = json::parse(ReadFile(folder / "out.json"));
  return {ToWords(ReadFile(folder / "out.spv")), whole, whole.at("entry_points").at(0)};
}

std::string Corpus(const std::string& path) { return ReadFile("testdata/corpus/" + path); }

// A host that knows the kernel's signature and nothing of the ABI: `arguments` has the bytes of each buffer and
// value, and as many bytes as each local pointer is to get. Returns them after the run.
std::vector<Bytes> Launch(const Output& output, std::vector<Bytes> arguments, uint32_t groups, uint32_t group_size) {
  const json& entry = output.entry;
  Dispatch dispatch = {.entry = entry.at("name"), .groups = {groups, 1, 1}};
  dispatch.spec_constants[entry.at("workgroup_size_spec_ids").at(0)] = group_size;
  dispatch.push_constants.resize(entry.at("push_constants").at("size"));
  std::map<std::pair<uint32_t, uint32_t>, Bytes*> bound;
  for (const json& argument : entry.at("kernel_arguments")) {
    Bytes& bytes = arguments.at(argument.at("ordinal"));
    if (argument.at("kind") == "local") {
      dispatch.spec_constants[argument.at("spec_id")] = static_cast<uint32_t>(bytes.size());
    } else if (argument.at("kind") == "push_constant") {
      EXPECT_EQ(argument.at("size"), bytes.size());
      std::ranges::copy(bytes, &dispatch.push_constants.at(argument.at("offset")));
    } else {
      bound[{argument.at("set"), argument.at("binding")}] = &bytes;
    }
  }
  for (const json& descriptor : entry.at("descriptors")) {
    EXPECT_EQ(descriptor.at("kind"), "storage_buffer");
    Resource resource = {.set = descriptor.at("set"), .binding = descriptor.at("binding")};
    resource.bytes = *bound.at({resource.set, resource.binding});
    dispatch.resources.push_back(resource);
  }
  RunOnDevice(output.words, dispatch);
  for (const Resource& resource : dispatch.resources) *bound.at({resource.set, resource.binding}) = resource.bytes;
  return arguments;
}

TEST(Enables, AreThoseOfVulkansRegistry) {
  EXPECT_EQ(ReadFile("core/reflection/enables.inc"), ReadFile("core/reflection/renewed_enables.inc"));
}

TEST(Reflection, IsEnoughToLaunchAKernel) {
  std::vector<int32_t> numbers(100);
  std::iota(numbers.begin(), numbers.end(), 1);
  for (const std::vector<std::string>& flags : {std::vector<std::string>{}, {"-O"}, {"--strip-debug"}}) {
    // reduce_sum(global const int* in, global int* partial, local int* scratch, uint n)
    const Output output = Legalize(Corpus("opencl/reduce_sum/clang22-O2.spv"), flags);
    const std::vector<Bytes> after =
        Launch(output, {ToBytes(numbers), Bytes(8), Bytes(32), ToBytes<uint32_t>({100})}, 2, 8);
    const std::vector<int32_t> partial = FromBytes<int32_t>(after[1]);
    EXPECT_EQ(partial[0] + partial[1], 5050);
    EXPECT_EQ(output.entry["descriptors"][0]["access"], "read");
    EXPECT_EQ(output.entry["descriptors"][1]["access"], "write");
  }
}

TEST(Reflection, DescribesALegalModuleThatIsPassedThrough) {
  const std::string input = Corpus("glsl/spec_constants/spec_constants.spv");
  const Output output = Legalize(input);
  EXPECT_EQ(FromWords(output.words), input);
  EXPECT_EQ(output.whole["version"], 1);
  EXPECT_EQ(output.entry["stage"], "compute");
  EXPECT_EQ(output.entry["workgroup_size_spec_ids"], json::parse("[10, null, null]"));
  EXPECT_EQ(output.entry["spec_constants"][1],
            json::parse(R"({"name": "kNegate", "id": 1, "scalar": "bool", "size": 4, "default_bits": 0})"));
  EXPECT_EQ(output.entry["spec_constants"][3]["default_bits"], 7);
}

constexpr const char* kFragment = R"(
  OpCapability Shader
  OpCapability Int8
  OpCapability Int64
  OpCapability Int64Atomics
  OpCapability GroupNonUniformVote
  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %uv %images %data %unused %push
  OpExecutionMode %main OriginUpperLeft
  OpMemberName %block 1 "say \"é\""
  OpDecorate %uv Location 3
  OpDecorate %uv Component 2
  OpDecorate %images DescriptorSet 1
  OpDecorate %images Binding 0
  OpDecorate %data DescriptorSet 0
  OpDecorate %data Binding 5
  OpDecorate %unused DescriptorSet 0
  OpDecorate %unused Binding 2
  OpDecorate %matrices ArrayStride 16
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 0
  OpMemberDecorate %block 1 Offset 16
  OpMemberDecorate %block 1 RowMajor
  OpMemberDecorate %block 1 MatrixStride 8
  %void = OpTypeVoid
  %u32 = OpTypeInt 32 0
  %u64 = OpTypeInt 64 0
  %f32 = OpTypeFloat 32
  %v2 = OpTypeVector %f32 2
  %v4 = OpTypeVector %f32 4
  %v2u = OpTypeVector %u32 2
  %m2 = OpTypeMatrix %v2 2
  %0_ = OpConstant %u32 0
  %1_ = OpConstant %u32 1
  %3_ = OpConstant %u32 3
  %origin = OpConstantNull %v2u
  %black = OpConstantNull %v4
  %matrices = OpTypeArray %m2 %3_
  %block = OpTypeStruct %u64 %matrices
  %image = OpTypeImage %f32 2D 0 0 0 2 Rgba8
  %three = OpTypeArray %image %3_
  %p_image = OpTypePointer UniformConstant %image
  %p_three = OpTypePointer UniformConstant %three
  %p_block = OpTypePointer StorageBuffer %block
  %p_push = OpTypePointer PushConstant %block
  %p_u64 = OpTypePointer StorageBuffer %u64
  %p_uv = OpTypePointer Input %v2
  %uv = OpVariable %p_uv Input
  %images = OpVariable %p_three UniformConstant
  %data = OpVariable %p_block StorageBuffer
  %unused = OpVariable %p_block StorageBuffer
  %push = OpVariable %p_push PushConstant
  %fn = OpTypeFunction %void
  %main = OpFunction %void None %fn
  %start = OpLabel
  %counter = OpAccessChain %p_u64 %data %0_
  %old = OpAtomicIIncrement %u64 %counter %1_ %0_
  %slot = OpAccessChain %p_image %images %1_
  %target = OpLoad %image %slot
  OpImageWrite %target %origin %black
  OpReturn
  OpFunctionEnd
)";

TEST(Reflection, DescribesDescriptorsLayoutsAndInputs) {
  const Output output = Legalize(FromWords(Assembled(kFragment)));
  EXPECT_EQ(output.entry["descriptors"], json::parse(R"([
    {"set": 0, "binding": 2, "kind": "storage_buffer", "count": 1, "access": "none", "struct": 0},
    {"set": 0, "binding": 5, "kind": "storage_buffer", "count": 1, "access": "read_write", "struct": 0},
    {"set": 1, "binding": 0, "kind": "storage_image", "count": 3, "access": "write",
     "image": {"dim": "2D", "arrayed": false, "multisampled": false, "format": "Rgba8", "texel": "f32"}}])"));
  EXPECT_EQ(output.whole["structs"], json::parse(R"([{"size": 64, "members": [
    {"offset": 0, "type": {"scalar": "u64"}},
    {"name": "say \"é\"", "offset": 16, "type": {"scalar": "f32", "lanes": 2, "columns": 2, "matrix_stride": 8,
                                                "row_major": true, "array": [{"length": 3, "stride": 16}]}}]}])"));
  EXPECT_EQ(output.entry["push_constants"], json::parse(R"({"size": 64, "struct": 0})"));
  EXPECT_EQ(output.entry["inputs"],
            json::parse(R"([{"location": 3, "component": 2, "type": {"scalar": "f32", "lanes": 2}}])"));
}

TEST(Reflection, AsksForExtensionsOnlyWhereTheTargetLacksTheFeature) {
  const json features = {"fragmentStoresAndAtomics", "shaderBufferInt64Atomics", "shaderInt64", "shaderInt8"};
  const json newer = Legalize(FromWords(Assembled(kFragment))).entry;
  EXPECT_EQ(newer["features"], features);
  EXPECT_EQ(newer["extensions"], json::array());
  EXPECT_EQ(newer["properties"], json{"VK_SUBGROUP_FEATURE_VOTE_BIT"});

  std::string text = std::string("; Version: 1.3\n") + kFragment;
  const std::string resources = " %images %data %unused %push";
  text.erase(text.find(resources), resources.size());
  const json older = Legalize(text, {"--target-env", "vulkan1.1"}).entry;
  EXPECT_EQ(older["features"], features);
  EXPECT_EQ(older["extensions"], json({"VK_KHR_shader_atomic_int64", "VK_KHR_shader_float16_int8"}));
}

// Two pairs of variables share a binding, and an array of buffers is indexed at run time.
constexpr const char* kSharedBindings = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %sampler %texture %one %many
  OpExecutionMode %main LocalSize 1 1 1
  OpDecorate %sampler Binding 0
  OpDecorate %texture Binding 0
  OpDecorate %one Binding 1
  OpDecorate %many Binding 1
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 0
  %void = OpTypeVoid
  %u32 = OpTypeInt 32 0
  %f32 = OpTypeFloat 32
  %v2 = OpTypeVector %f32 2
  %v4u = OpTypeVector %u32 4
  %zero = OpConstant %u32 0
  %three = OpConstant %u32 3
  %level = OpConstant %f32 0
  %origin = OpConstantNull %v2
  %block = OpTypeStruct %u32
  %blocks = OpTypeArray %block %three
  %Sampler = OpTypeSampler
  %Image = OpTypeImage %u32 2D 0 0 0 1 Unknown
  %Both = OpTypeSampledImage %Image
  %p_sampler = OpTypePointer UniformConstant %Sampler
  %p_image = OpTypePointer UniformConstant %Image
  %p_block = OpTypePointer StorageBuffer %block
  %p_blocks = OpTypePointer StorageBuffer %blocks
  %p_u32 = OpTypePointer StorageBuffer %u32
  %sampler = OpVariable %p_sampler UniformConstant
  %texture = OpVariable %p_image UniformConstant
  %one = OpVariable %p_block StorageBuffer
  %many = OpVariable %p_blocks StorageBuffer
  %fn = OpTypeFunction %void
  %main = OpFunction %void None %fn
  %start = OpLabel
  %s = OpLoad %Sampler %sampler
  %t = OpLoad %Image %texture
  %both = OpSampledImage %Both %t %s
  %texel = OpImageSampleExplicitLod %v4u %both %origin Lod %level
  %red = OpCompositeExtract %u32 %texel 0
  %first = OpAccessChain %p_u32 %one %zero
  %index = OpLoad %u32 %first
  %chosen = OpAccessChain %p_u32 %many %index %zero
  OpStore %chosen %red
  OpReturn
  OpFunctionEnd
)";

TEST(Reflection, IsEnoughToBindVariablesThatShareBindings) {
  const Output output = Legalize(kSharedBindings);
  const std::map<std::string, Resource> by_kind = {{"storage_buffer", StorageBuffer<uint32_t>(0, {2})},
                                                   {"combined_image_sampler",
                                                    {.kind = ResourceKind::kCombinedImageSampler,
                                                     .bytes = ToBytes<uint32_t>({7, 0, 0, 0}),
                                                     .format = TexelFormat::kUnsigned}}};
  Dispatch dispatch = {.entry = output.entry.at("name")};
  for (const json& descriptor : output.entry.at("descriptors")) {
    Resource resource = by_kind.at(descriptor.at("kind"));
    resource.set = descriptor.at("set");
    resource.binding = descriptor.at("binding");
    dispatch.resources.insert(dispatch.resources.end(), descriptor.at("count").get<size_t>(), resource);
  }
  ASSERT_EQ(dispatch.resources.size(), 4U);
  RunOnDevice(output.words, dispatch);
  EXPECT_EQ(dispatch.resources.back().As<uint32_t>().at(0), 7U);
  EXPECT_EQ(output.entry["descriptors"][0]["image"]["texel"], "u32");
  EXPECT_EQ(output.entry["features"], json{"shaderStorageBufferArrayDynamicIndexing"});
}

TEST(Reflection, GivesEachTexelBufferOfAKernelOneDescriptor) {
  const Output output = Legalize(R"(
    OpCapability Kernel
    OpCapability Addresses
    OpCapability ImageBuffer
    OpMemoryModel Physical32 OpenCL
    OpEntryPoint Kernel %main "main"
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %f32 = OpTypeFloat 32
    %v4 = OpTypeVector %f32 4
    %zero = OpConstant %u32 0
    %black = OpConstantNull %v4
    %Image = OpTypeImage %void Buffer 0 0 0 0 Unknown WriteOnly
    %Source = OpTypeImage %void Buffer 0 0 0 0 Unknown ReadOnly
    %fn = OpTypeFunction %void %Image %Source
    %main = OpFunction %void None %fn
    %image = OpFunctionParameter %Image
    %unused = OpFunctionParameter %Source
    %start = OpLabel
    OpImageWrite %image %zero %black
    OpReturn
    OpFunctionEnd)");
  ASSERT_EQ(output.entry["descriptors"].size(), 2U);
  EXPECT_EQ(output.entry["descriptors"][0]["kind"], "storage_texel_buffer");
  EXPECT_EQ(output.entry["descriptors"][1]["kind"], "uniform_texel_buffer");
}

TEST(Reflection, TellsTheTwoSourcesOfBlendingApart) {
  std::string text = kFragment;
  text.replace(text.find("Component 2"), 11, "Index 1");
  for (int count = 0; count < 2; ++count) text.replace(text.find("Input"), 5, "Output");
  EXPECT_EQ(Legalize(text).entry["outputs"][0]["index"], 1);
}

TEST(Reflection, NamesTheFeaturesOfAStage) {
  const json entry = Legalize(Corpus("glsl/mesh_pipeline/cull.spv")).entry;
  EXPECT_EQ(entry["stage"], "task");
  EXPECT_EQ(entry["features"], json{"taskShader"});
  EXPECT_EQ(entry["extensions"], json{"VK_EXT_mesh_shader"});
}

TEST(Reflection, GivesTheRulesForAKernelsBuffers) {
  const json plain = Legalize(Corpus("opencl/saxpy/clang22-O2.spv")).entry;
  EXPECT_FALSE(plain["descriptors"][0].contains("size_multiple") || plain["descriptors"][0].contains("shares_4_gib"));
  EXPECT_FALSE(plain["kernel_arguments"][1].contains("must_not_overlap") || plain.contains("full_subgroups"));
  const json distinct = Legalize(Corpus("opencl/saxpy/clang22-O2.spv"), {"--assume-distinct-buffers"}).entry;
  EXPECT_EQ(distinct["kernel_arguments"][1]["must_not_overlap"], json{2});
  EXPECT_EQ(distinct["kernel_arguments"][2]["must_not_overlap"], json{1});
  EXPECT_EQ(Legalize(Corpus("opencl/goto_lexer/clang22-O2.spv")).entry["descriptors"][0]["size_multiple"], 4);
  EXPECT_EQ(Legalize(Corpus("faithful/ptr32_share/clang22-O2-32bit.spv")).entry["descriptors"][1]["shares_4_gib"],
            true);
}

// Reads two volumes, one as floats and one as integers, with %clamping and the %for_floats of `definition`.
json SamplingKernel(const std::string& definition) {
  return Legalize(R"(
    OpCapability Kernel
    OpCapability Addresses
    OpCapability ImageBasic
    OpCapability LiteralSampler
    OpMemoryModel Physical32 OpenCL
    OpEntryPoint Kernel %main "main"
    %void = OpTypeVoid
    %f32 = OpTypeFloat 32
    %u32 = OpTypeInt 32 0
    %v4f = OpTypeVector %f32 4
    %v4u = OpTypeVector %u32 4
    %level = OpConstant %f32 0
    %origin = OpConstantNull %v4f
    %Image = OpTypeImage %void 3D 0 0 0 0 Unknown ReadOnly
    %Sampler = OpTypeSampler
    %Pair = OpTypeSampledImage %Image
    %clamping = OpConstantSampler %Sampler Clamp 0 Nearest
    %p_v4f = OpTypePointer CrossWorkgroup %v4f
    %fn = OpTypeFunction %void %Image %Image %Sampler %p_v4f
    %main = OpFunction %void None %fn
    %floats = OpFunctionParameter %Image
    %words = OpFunctionParameter %Image
    %given = OpFunctionParameter %Sampler
    %out = OpFunctionParameter %p_v4f
    %start = OpLabel
    )" + definition +
                  R"(
    %float_pair = OpSampledImage %Pair %floats %for_floats
    %word_pair = OpSampledImage %Pair %words %clamping
    %a = OpImageSampleExplicitLod %v4f %float_pair %origin Lod %level
    %b = OpImageSampleExplicitLod %v4u %word_pair %a Lod %level
    %c = OpBitcast %v4f %b
    OpStore %out %c
    OpReturn
    OpFunctionEnd)")
      .entry;
}

TEST(Reflection, SaysHowToMakeEachSampler) {
  const json given = SamplingKernel("%for_floats = OpCopyObject %Sampler %given")["kernel_arguments"];
  ASSERT_EQ(given.size(), 5U);
  EXPECT_EQ(given[2], json::parse(R"({"ordinal": 2, "kind": "sampler", "set": 0, "binding": 3, "normalized": true,
                                      "border": ["float"]})"));
  const json literal = SamplingKernel("%for_floats = OpCopyObject %Sampler %clamping");
  EXPECT_EQ(literal["descriptors"].size(), 6U);
  EXPECT_EQ(literal["kernel_arguments"][4], json::parse(R"({"kind": "literal_sampler", "set": 1, "binding": 0,
    "sampler_flags": 21, "normalized": true, "border": ["float"]})"));
  EXPECT_EQ(literal["kernel_arguments"][5], json::parse(R"({"kind": "literal_sampler", "set": 1, "binding": 1,
    "sampler_flags": 21, "normalized": true, "border": ["int"]})"));
}

TEST(Reflection, SaysWhatAWorkgroupNeeds) {
  // The host sizes this kernel's only local memory.
  EXPECT_EQ(Legalize(Corpus("opencl/reduce_sum/clang22-O2.spv")).entry["workgroup_memory_bytes"], 0);
  EXPECT_EQ(Legalize(Corpus("opencl/matmul_tiled/clang22-O2.spv")).entry["workgroup_memory_bytes"], 4 * 8 * (8 + 9));
}

}  // namespace
}  // namespace spvlegal::test
