#include "testing/math/evaluate.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <set>
#include <sstream>
#include <stdexcept>

#include "spirv/unified1/spirv.hpp"
#include "testing/files.h"
#include "testing/process.h"
#include "testing/vulkan_runner.h"

namespace spvlegal::test {
namespace {

constexpr uint32_t kGroupSize = 16;

// A kernel argument: an array with one vector for each work-item.
struct Array {
  NumberType scalar;
  uint32_t lanes;

  size_t Offset(size_t index) const {
    return ((index / lanes * std::bit_ceil(lanes)) + (index % lanes)) * scalar.width / 8;
  }
  std::string ScalarName() const { return (scalar.is_float ? "%f" : "%u") + std::to_string(scalar.width); }
  std::string Name() const { return ScalarName() + (lanes == 1 ? "" : "x" + std::to_string(lanes)); }
};

std::string DeclareTypes(const std::vector<Array>& arrays, uint32_t lanes) {
  std::set<std::string> scalars = {"%u32 = OpTypeInt 32 0\n"};
  std::set<std::string> vectors = {"%u32x3 = OpTypeVector %u32 3\n"};
  std::set<std::string> pointers;
  for (const Array& array : arrays) {
    const std::string width = std::to_string(array.scalar.width);
    scalars.insert(array.ScalarName() +
                   (array.scalar.is_float ? " = OpTypeFloat " + width : " = OpTypeInt " + width + " 0") + "\n");
    if (array.lanes != 1) {
      vectors.insert(array.Name() + " = OpTypeVector " + array.ScalarName() + " " + std::to_string(array.lanes) + "\n");
    }
    pointers.insert(array.Name() + "_pointer = OpTypePointer CrossWorkgroup " + array.Name() + "\n");
  }
  std::string text = "%void = OpTypeVoid\n";
  text += lanes == 1 ? "%Bool = OpTypeBool\n"
                     : "%bool = OpTypeBool\n%Bool = OpTypeVector %bool " + std::to_string(lanes) + "\n";
  for (const std::set<std::string>& lines : {scalars, vectors, pointers}) {
    for (const std::string& line : lines) text += line;
  }
  return text;
}

// The arguments come first in `arrays`, then the results.
std::string Kernel(const Operation& operation, const std::vector<Array>& arrays, size_t argument_count) {
  std::ostringstream text;
  text << "; Version: 1.0\n";
  for (const char* capability : {"Addresses", "Kernel", "Vector16", "Int8", "Int16", "Int64", "Float16", "Float64"}) {
    text << "OpCapability " << capability << "\n";
  }
  text << "%cl = OpExtInstImport \"OpenCL.std\"\nOpMemoryModel Physical32 OpenCL\n"
       << "OpEntryPoint Kernel %main \"main\" %gid\nOpExecutionMode %main LocalSize " << kGroupSize << " 1 1\n"
       << "OpDecorate %gid BuiltIn GlobalInvocationId\n";
  for (const std::string& decoration : operation.decorations) text << "OpDecorate %r " << decoration << "\n";
  const std::string result = arrays[argument_count].Name();
  text << DeclareTypes(arrays, operation.lanes) << "%zero = OpConstantNull " << result << "\n"
       << "%gid_pointer = OpTypePointer Input %u32x3\n%gid = OpVariable %gid_pointer Input\n"
       << "%signature = OpTypeFunction %void";
  for (const Array& array : arrays) text << " " << array.Name() << "_pointer";
  text << "\n%main = OpFunction %void None %signature\n";
  for (size_t i = 0; i < arrays.size(); ++i) {
    text << "%array" << i << " = OpFunctionParameter " << arrays[i].Name() << "_pointer\n";
  }
  text << "%start = OpLabel\n%id = OpLoad %u32x3 %gid\n%item = OpCompositeExtract %u32 %id 0\n";
  for (size_t i = 0; i < arrays.size(); ++i) {
    const std::string slot = i > argument_count ? "%second" : "%slot" + std::to_string(i);
    text << slot << " = OpInBoundsPtrAccessChain " << arrays[i].Name() << "_pointer %array" << i << " %item\n";
    if (i < argument_count) text << "%a" << i << " = OpLoad " << arrays[i].Name() << " " << slot << "\n";
  }
  std::string code = operation.code;
  for (size_t at = code.find("%R"); at != std::string::npos; at = code.find("%R")) code.replace(at, 2, result);
  text << code << "\nOpStore %slot" << argument_count << " %r\nOpReturn\nOpFunctionEnd\n";
  return text.str();
}

void CheckCapabilities(const std::vector<uint32_t>& words, const std::vector<Array>& arrays) {
  constexpr std::pair<spv::Capability, NumberType> kOptional[] = {
      {spv::CapabilityInt8, Integers(8)},   {spv::CapabilityInt16, Integers(16)}, {spv::CapabilityInt64, Integers(64)},
      {spv::CapabilityFloat16, Floats(16)}, {spv::CapabilityFloat64, Floats(64)},
  };
  for (size_t at = 5; (words.at(at) & spv::OpCodeMask) == spv::OpCapability; at += 2) {
    for (const auto& [capability, type] : kOptional) {
      const auto has_type = [&](const Array& array) {
        return array.scalar.is_float == type.is_float && array.scalar.width == type.width;
      };
      if (words[at + 1] == capability && std::ranges::none_of(arrays, has_type)) {
        throw std::runtime_error("the output needs capability " + std::to_string(capability));
      }
    }
  }
}

Bytes Pack(const Array& array, const std::vector<uint64_t>& bits) {
  Bytes bytes(array.Offset(bits.size()));
  for (size_t i = 0; i < bits.size(); ++i) std::memcpy(&bytes[array.Offset(i)], &bits[i], array.scalar.width / 8);
  return bytes;
}

std::vector<uint64_t> Unpack(const Array& array, const Bytes& bytes, size_t items) {
  std::vector<uint64_t> bits(items * array.lanes);
  for (size_t i = 0; i < bits.size(); ++i) std::memcpy(&bits[i], &bytes[array.Offset(i)], array.scalar.width / 8);
  return bits;
}

}  // namespace

std::string CallOpenCl(const std::string& name, size_t argument_count, bool has_second) {
  std::string code = "%r = OpExtInst %R %cl " + name;
  for (size_t i = 0; i < argument_count; ++i) code += " %a" + std::to_string(i);
  return has_second ? code + " %second" : code;
}

Results Evaluate(const Operation& operation, const std::vector<Argument>& arguments) {
  const size_t count = arguments.size();
  std::vector<Array> arrays;
  arrays.reserve(count + 2);
  for (const Argument& argument : arguments) arrays.push_back({argument.type, operation.lanes});
  arrays.push_back({operation.result, operation.scalar_result ? 1 : operation.lanes});
  if (operation.second) arrays.push_back({*operation.second, operation.lanes});

  std::vector<std::string> flags = {"-", "-o", "-", "--verify-each"};
  const char* setting = std::getenv("SPVLEGAL_FLAGS");
  std::istringstream more_flags(setting ? setting : "");
  for (std::string flag; more_flags >> flag;) flags.push_back(flag);
  const std::string kernel = Kernel(operation, arrays, count);
  const ProcessResult run = RunTool(flags, {.input = kernel});
  if (run.status != 0) throw std::runtime_error(run.errors + kernel);
  const std::vector<uint32_t> words = ToWords(run.output);
  CheckCapabilities(words, arrays);

  const size_t items = arguments[0].bits.size() / operation.lanes;
  Dispatch dispatch{.groups = {static_cast<uint32_t>(items / kGroupSize), 1, 1}};
  for (uint32_t i = 0; i < arrays.size(); ++i) {
    const Bytes unwritten(arrays[i].Offset(items * arrays[i].lanes), 0xA5);
    dispatch.resources.push_back({.binding = i, .bytes = i < count ? Pack(arrays[i], arguments[i].bits) : unwritten});
  }
  RunOnDevice(words, dispatch);
  Results results = {Unpack(arrays[count], dispatch.resources[count].bytes, items)};
  if (operation.second) results.second = Unpack(arrays.back(), dispatch.resources.back().bytes, items);
  return results;
}

}  // namespace spvlegal::test
