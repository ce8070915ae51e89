// Writes the header of a spirv_cc_library. Usage: embed MODULE.spv REFLECTION.json NAMESPACE OUTPUT.h
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

namespace {

using Json = nlohmann::ordered_json;
using Numbers = std::map<std::string, uint32_t>;

// VkShaderStageFlagBits.
const Numbers kStages = {
    {"vertex", 0x1},
    {"tessellation_control", 0x2},
    {"tessellation_evaluation", 0x4},
    {"geometry", 0x8},
    {"fragment", 0x10},
    {"compute", 0x20},
    {"task", 0x40},
    {"mesh", 0x80},
    {"raygen", 0x100},
    {"intersection", 0x1000},
    {"any_hit", 0x200},
    {"closest_hit", 0x400},
    {"miss", 0x800},
    {"callable", 0x2000},
};

// VkDescriptorType.
const Numbers kDescriptorTypes = {
    {"sampler", 0},
    {"combined_image_sampler", 1},
    {"sampled_image", 2},
    {"storage_image", 3},
    {"uniform_texel_buffer", 4},
    {"storage_texel_buffer", 5},
    {"uniform_buffer", 6},
    {"storage_buffer", 7},
    {"input_attachment", 10},
    {"acceleration_structure", 1000150000},
};

constexpr const char* kNone = "::spvlegal::embedded::kNone";

// A name from the module must not be able to end the literal, or start a trigraph.
std::string Quoted(const std::string& text) {
  std::ostringstream literal;
  literal << '"' << std::oct << std::setfill('0');
  for (const unsigned char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '?') {
      literal << '\\' << letter;
    } else if (letter < ' ' || letter > '~') {
      literal << '\\' << std::setw(3) << static_cast<int>(letter);
    } else {
      literal << letter;
    }
  }
  return literal.str() + '"';
}

std::string Number(const Json& value) { return value.is_number() ? value.dump() + "U" : kNone; }
std::string Number(const Json& object, const char* key) { return Number(object.value(key, Json())); }
std::string Text(const Json& object, const char* key) { return Quoted(object.value(key, "")); }

std::string Lookup(const Numbers& numbers, const std::string& name) {
  return numbers.contains(name) ? Number(numbers.at(name)) + " /* " + name + " */" : kNone;
}

std::string Braced(std::initializer_list<std::string> members) {
  std::string list;
  for (const std::string& member : members) list += (list.empty() ? "" : ", ") + member;
  return "{" + list + "}";
}

std::string Axes(const Json& entry, const char* key) {
  const Json axes = entry.value(key, Json::array({nullptr, nullptr, nullptr}));
  return "{" + Braced({Number(axes[0]), Number(axes[1]), Number(axes[2])}) + "}";
}

std::string Descriptor(const Json& json) {
  return Braced({Text(json, "name"), Number(json, "set"), Number(json, "binding"),
                 Lookup(kDescriptorTypes, json.at("kind")), Number(json, "count"), Text(json, "access")});
}

std::string SpecConstant(const Json& json) {
  return Braced({Text(json, "name"), Number(json, "id"), Number(json, "size"), Number(json, "default_bits")});
}

std::string KernelArgument(const Json& json) {
  return Braced({Text(json, "name"), Number(json, "ordinal"), Text(json, "kind"), Number(json, "set"),
                 Number(json, "binding"), Number(json, "offset"), Number(json, "size"), Number(json, "spec_id"),
                 Number(json, "sampler_flags")});
}

class HeaderWriter {
 public:
  explicit HeaderWriter(std::ostream& out) : out_(out) {}

  void WriteWords(std::istream& module) {
    out_ << "inline constexpr uint32_t kWords[] = {" << std::hex;
    size_t count = 0;
    for (uint32_t word = 0; module.read(reinterpret_cast<char*>(&word), sizeof word); ++count) {
      out_ << (count % 8 == 0 ? "\n    0x" : " 0x") << word << ',';
    }
    out_ << std::dec << "\n};\n\n";
  }

  void WriteInterface(const Json& reflection) {
    out_ << "namespace detail {\n";
    const std::string entry_points = List("::spvlegal::embedded::EntryPoint", reflection.at("entry_points"),
                                          [&](const Json& entry) { return EntryPoint(entry); });
    out_ << "}  // namespace detail\n\ninline constexpr auto kEntryPoints = " << entry_points << ";\n\n";
    out_ << "inline constexpr char kReflectionJson[] = " << Quoted(reflection.dump(-1, ' ', /*ensure_ascii=*/true))
         << ";\n";
  }

 private:
  // Defines an array, and returns an expression for the list of its items.
  template <typename Format>
  std::string List(const std::string& type, const Json& items, Format format) {
    std::string body;
    for (const Json& item : items) body += "    " + format(item) + ",\n";
    const std::string name = "kList" + std::to_string(list_count_++);
    if (!body.empty()) out_ << "inline constexpr " << type << ' ' << name << "[] = {\n" << body << "};\n";
    return "::spvlegal::embedded::List<" + type + ">(" + (body.empty() ? "" : "detail::" + name) + ")";
  }

  std::string EntryPoint(const Json& json) {
    return Braced({Text(json, "name"), Lookup(kStages, json.at("stage")), Axes(json, "workgroup_size"),
                   Axes(json, "workgroup_size_spec_ids"),
                   Number(json.value("/push_constants/size"_json_pointer, Json(0))),
                   List("::spvlegal::embedded::Descriptor", json.at("descriptors"), Descriptor),
                   List("::spvlegal::embedded::SpecConstant", json.at("spec_constants"), SpecConstant),
                   List("::spvlegal::embedded::KernelArgument", json.at("kernel_arguments"), KernelArgument),
                   List("::std::string_view", json.at("features"), Quoted),
                   List("::std::string_view", json.at("extensions"), Quoted)});
  }

  std::ostream& out_;
  int list_count_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: embed MODULE.spv REFLECTION.json NAMESPACE OUTPUT.h\n";
    return 2;
  }
  std::ifstream module(argv[1], std::ios::binary);
  std::ofstream out(argv[4]);
  out << "// A SPIR-V module and its interface, written by spirv_cc_library.\n#pragma once\n\n"
      << "#include \"spvlegal_module.hpp\"\n\nnamespace " << argv[3] << " {\n\n";
  HeaderWriter writer(out);
  writer.WriteWords(module);
  writer.WriteInterface(Json::parse(std::ifstream(argv[2])));
  out << "\n}  // namespace " << argv[3] << '\n';
  return module.eof() && out.flush() ? 0 : 1;
}
