#include "testing/drawing_stages.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "core/khronos/khronos.h"

namespace spvlegal::test {
namespace {

constexpr const char* kCoveringVertexShader = R"(; Version: 1.0
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Vertex %main "main" %index %position %place
  OpDecorate %index BuiltIn VertexIndex
  OpDecorate %position BuiltIn Position
  OpDecorate %place Location 0
  %void = OpTypeVoid
  %procedure = OpTypeFunction %void
  %u32 = OpTypeInt 32 0
  %f32 = OpTypeFloat 32
  %v2 = OpTypeVector %f32 2
  %v4 = OpTypeVector %f32 4
  %in_u32 = OpTypePointer Input %u32
  %out_v2 = OpTypePointer Output %v2
  %out_v4 = OpTypePointer Output %v4
  %u32_2 = OpConstant %u32 2
  %zero = OpConstant %f32 0
  %one = OpConstant %f32 1
  %ones = OpConstantComposite %v2 %one %one
  %index = OpVariable %in_u32 Input
  %position = OpVariable %out_v4 Output
  %place = OpVariable %out_v2 Output
  %main = OpFunction %void None %procedure
  %start = OpLabel
  %i = OpLoad %u32 %index
  %twice_i = OpIAdd %u32 %i %i
  %column = OpBitwiseAnd %u32 %twice_i %u32_2
  %row = OpBitwiseAnd %u32 %i %u32_2
  %u = OpConvertUToF %f32 %column
  %v = OpConvertUToF %f32 %row
  %uv = OpCompositeConstruct %v2 %u %v
  OpStore %place %uv
  %xy = OpFSub %v2 %uv %ones
  %corner = OpCompositeConstruct %v4 %xy %zero %one
  OpStore %position %corner
  OpReturn
  OpFunctionEnd
)";

constexpr const char* kCaptureModes = R"(
  OpExecutionMode %main InputPoints
  OpExecutionMode %main OutputPoints
  OpExecutionMode %main OutputVertices 1
  OpExecutionMode %main Invocations 1
  OpDecorate %primitive BuiltIn PrimitiveId
  OpDecorate %words ArrayStride 4
  OpDecorate %block BufferBlock
  OpMemberDecorate %block 0 Offset 0
)";

constexpr const char* kCaptureTypes = R"(
  %void = OpTypeVoid
  %procedure = OpTypeFunction %void
  %f32 = OpTypeFloat 32
  %u32 = OpTypeInt 32 0
  %i32 = OpTypeInt 32 1
  %u32_0 = OpConstant %u32 0
  %u32_1 = OpConstant %u32 1
  %u32_2 = OpConstant %u32 2
  %u32_3 = OpConstant %u32 3
  %u32_4 = OpConstant %u32 4
  %words = OpTypeRuntimeArray %u32
  %block = OpTypeStruct %words
  %p_block = OpTypePointer Uniform %block
  %p_word = OpTypePointer Uniform %u32
  %in_u32 = OpTypePointer Input %u32
  %primitive = OpVariable %in_u32 Input
)";

// In the order of TexelFormat.
constexpr std::array kScalars = {"f32", "u32", "i32"};

std::vector<uint32_t> Assembled(const std::string& text) {
  khronos::Assembly assembly = khronos::Assemble(text);
  if (assembly.words.empty()) throw std::runtime_error("a stage of the drawing does not assemble: " + assembly.error);
  return std::move(assembly.words);
}

class CaptureWriter {
 public:
  void Add(const Resource& output, uint32_t lanes) {
    const std::string id = "%at" + std::to_string(output.binding);
    const std::string scalar = std::string("%") + kScalars.at(static_cast<size_t>(output.format));
    const std::string type = lanes == 1 ? scalar : scalar + "x" + std::to_string(lanes);
    inputs_ << " " << id;
    decorations_ << "OpDecorate " << id
                 << (output.binding == kPosition ? " BuiltIn Position" : " Location " + std::to_string(output.binding))
                 << "\nOpDecorate " << id << "_buffer DescriptorSet 0\n"
                 << "OpDecorate " << id << "_buffer Binding " << CaptureBinding(output) << "\n";
    globals_ << id << "_array = OpTypeArray " << type << " %u32_1\n"
             << id << "_pointer = OpTypePointer Input " << id << "_array\n"
             << id << " = OpVariable " << id << "_pointer Input\n"
             << id << "_buffer = OpVariable %p_block Uniform\n";
    code_ << id << "_value = OpLoad " << id << "_array " << id << "\n"
          << id << "_first = OpIMul %u32 %vertex %u32_" << lanes << "\n";
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      const std::string part = id + "_" + std::to_string(lane);
      code_ << part << " = OpCompositeExtract " << scalar << " " << id << "_value 0 "
            << (lanes == 1 ? "" : std::to_string(lane)) << "\n"
            << part << "_bits = OpBitcast %u32 " << part << "\n"
            << part << "_index = OpIAdd %u32 " << id << "_first %u32_" << lane << "\n"
            << part << "_word = OpAccessChain %p_word " << id << "_buffer %u32_0 " << part << "_index\n"
            << "OpStore " << part << "_word " << part << "_bits\n";
    }
  }

  std::string Text() const {
    std::ostringstream text;
    text << "; Version: 1.0\nOpCapability Geometry\nOpMemoryModel Logical GLSL450\n"
         << "OpEntryPoint Geometry %main \"main\" %primitive" << inputs_.str() << kCaptureModes << decorations_.str()
         << kCaptureTypes;
    for (const char* scalar : kScalars) {
      for (int lanes = 2; lanes <= 4; ++lanes) {
        text << "%" << scalar << "x" << lanes << " = OpTypeVector %" << scalar << " " << lanes << "\n";
      }
    }
    text << globals_.str() << "%main = OpFunction %void None %procedure\n%start = OpLabel\n"
         << "%vertex = OpLoad %u32 %primitive\n"
         << code_.str() << "OpReturn\nOpFunctionEnd\n";
    return text.str();
  }

 private:
  std::ostringstream inputs_;
  std::ostringstream decorations_;
  std::ostringstream globals_;
  std::ostringstream code_;
};

}  // namespace

std::map<spv::ExecutionModel, std::string> ChooseEntryPoints(std::span<const uint32_t> module,
                                                             const Dispatch& dispatch) {
  std::map<spv::ExecutionModel, std::string> chosen;
  for (size_t at = 5; at + 3 < module.size(); at += std::max(1U, module[at] >> spv::WordCountShift)) {
    if (static_cast<spv::Op>(module[at] & spv::OpCodeMask) != spv::OpEntryPoint) continue;
    const char* text = reinterpret_cast<const char*>(&module[at + 3]);
    const std::string name(text, strnlen(text, 4 * (module.size() - at - 3)));
    std::string& of_stage = chosen[static_cast<spv::ExecutionModel>(module[at + 1])];
    if (of_stage.empty() || name == dispatch.entry) of_stage = name;
  }
  return chosen;
}

std::vector<uint32_t> CoveringVertexShader() { return Assembled(kCoveringVertexShader); }

std::vector<uint32_t> CapturingGeometryShader(const Dispatch& dispatch) {
  CaptureWriter writer;
  for (const Resource& resource : dispatch.resources) {
    if (resource.kind == ResourceKind::kVertexOutput) writer.Add(resource, LanesPerVertex(resource, dispatch));
  }
  return Assembled(writer.Text());
}

uint32_t LanesPerVertex(const Resource& resource, const Dispatch& dispatch) {
  for (uint32_t lanes = 1; lanes <= 4; ++lanes) {
    if (resource.bytes.size() == size_t{4} * lanes * dispatch.vertices) return lanes;
  }
  throw std::runtime_error("an attribute or a vertex output needs one to four 32-bit values for each vertex");
}

}  // namespace spvlegal::test
