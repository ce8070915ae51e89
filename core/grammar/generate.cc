// Turns SPIRV-Headers' JSON grammars into the tables behind grammar.h.
// Usage: generate CORE_JSON OPENCL_JSON OPERAND_KINDS_H TABLES_INC
#include <algorithm>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace {

using nlohmann::json;

json List(const json& object, const char* key) { return object.value(key, json::array()); }

uint32_t ValueOf(const json& entry) {
  const json& value = entry.contains("opcode") ? entry["opcode"] : entry["value"];
  return value.is_string() ? static_cast<uint32_t>(std::stoul(value.get<std::string>(), nullptr, 0))
                           : value.get<uint32_t>();
}

std::string Version(const std::string& text) {
  return text == "None" ? "kNoVersion" : "0x" + text.substr(0, 1) + "0" + text.substr(2) + "00";
}

std::string ClassOf(const std::string& name, const std::string& group) {
  if (name.starts_with("OpType")) return "kType";
  if (name.starts_with("OpConstant") || name.starts_with("OpSpecConstant")) return "kConstant";
  static const std::map<std::string, std::string> kClasses = {
      {"Arithmetic", "kComputation"},
      {"Bit", "kComputation"},
      {"Relational_and_Logical", "kComputation"},
      {"Conversion", "kComputation"},
      {"Composite", "kComputation"},
      {"Derivative", "kDerivative"},
      {"Image", "kImage"},
      {"Atomic", "kAtomic"},
      {"Barrier", "kBarrier"},
      {"Group", "kGroup"},
      {"Non-Uniform", "kGroup"},
  };
  const auto found = kClasses.find(group);
  return found == kClasses.end() ? "kOther" : found->second;
}

// The rows of one generated array.
struct Table {
  std::vector<std::string> rows;

  std::string Append(const std::vector<std::string>& more) {
    const size_t first = rows.size();
    rows.insert(rows.end(), more.begin(), more.end());
    return "{" + std::to_string(first) + ", " + std::to_string(more.size()) + "}";
  }

  void Write(std::ostream& out, const char* type, const char* name) const {
    out << "constexpr " << type << " " << name << "[] = {\n";
    for (const std::string& row : rows) out << "  " << row << ",\n";
    out << "};\n";
  }
};

class Generator {
 public:
  void Write(const json& core, const json& opencl, std::ostream& out) {
    Table kinds;
    Table enumerants;
    for (const json& kind : core["operand_kinds"]) {
      const std::string range = enumerants.Append(Entries(List(kind, "enumerants")));
      kinds.rows.push_back("{Category::k" + kind["category"].get<std::string>() + ", " + range + "}");
    }
    const json instructions = Sorted(core["instructions"]);
    Table positions{std::vector<std::string>(ValueOf(instructions.back()) + 1, "0")};
    for (size_t i = 0; i < instructions.size(); ++i) positions.rows[ValueOf(instructions[i])] = std::to_string(i + 1);

    Table{Entries(instructions)}.Write(out, "Entry", "kOps");
    Table{Entries(opencl["instructions"])}.Write(out, "Entry", "kOpenClOps");
    positions.Write(out, "uint16_t", "kOpPositions");
    kinds.Write(out, "KindInfo", "kKinds");
    enumerants.Write(out, "Entry", "kEnumerants");
    operands_.Write(out, "OperandSpec", "kOperands");
    capabilities_.Write(out, "spv::Capability", "kCapabilities");
    extensions_.Write(out, "uint32_t", "kExtensions");
    out << "constexpr char kNames[] =\n" << names_.str() << ";\n";
  }

 private:
  static json Sorted(json entries) {
    std::sort(entries.begin(), entries.end(), [](const json& a, const json& b) { return ValueOf(a) < ValueOf(b); });
    return entries;
  }

  std::vector<std::string> Entries(const json& entries) {
    std::vector<std::string> rows;
    for (const json& entry : Sorted(entries)) rows.push_back(Entry(entry));
    return rows;
  }

  std::string NameOffset(const std::string& name) {
    const auto [entry, is_new] = name_offsets_.emplace(name, names_size_);
    if (is_new) {
      names_ << "  \"" << name << "\\0\"\n";
      names_size_ += name.size() + 1;
    }
    return std::to_string(entry->second);
  }

  std::string Entry(const json& entry) {
    const std::string name = entry.value("opname", entry.value("enumerant", ""));
    bool has_type = false;
    bool has_result = false;
    bool only_ids = true;
    std::vector<std::string> operands;
    for (const json& operand : List(entry, entry.contains("opname") ? "operands" : "parameters")) {
      const std::string kind = operand["kind"];
      has_type |= kind == "IdResultType";
      has_result |= kind == "IdResult";
      if (kind.starts_with("IdResult")) continue;
      only_ids &= kind.starts_with("Id");
      const std::string quantifier = operand.value("quantifier", "");
      const char* repeats = quantifier == "?" ? "kOptional" : "kAny";
      operands.push_back("{Kind::k" + kind + ", Quantifier::" + (quantifier.empty() ? "kOne" : repeats) + "}");
    }
    std::vector<std::string> capabilities;
    for (const json& needed : List(entry, "capabilities")) {
      capabilities.push_back("spv::Capability" + needed.get<std::string>());
    }
    std::vector<std::string> extensions;
    for (const json& needed : List(entry, "extensions")) extensions.push_back(NameOffset(needed));

    std::ostringstream row;
    row << std::boolalpha << "{" << ValueOf(entry) << "U, " << NameOffset(name) << ", "
        << Version(entry.value("version", "1.0")) << ", " << Version(entry.value("lastVersion", "None")) << ", "
        << operands_.Append(operands) << ", " << capabilities_.Append(capabilities) << ", "
        << extensions_.Append(extensions) << ", OpClass::" << ClassOf(name, entry.value("class", "")) << ", "
        << has_type << ", " << has_result << ", " << only_ids << "}";
    return row.str();
  }

  Table operands_;
  Table capabilities_;
  Table extensions_;
  std::ostringstream names_;
  size_t names_size_ = 0;
  std::map<std::string, size_t> name_offsets_;
};

void WriteKinds(const json& core, std::ostream& out) {
  out << "#pragma once\n#include <cstdint>\nnamespace spvlegal::grammar {\nenum class Kind : uint8_t {\n";
  for (const json& kind : core["operand_kinds"]) out << "  k" << kind["kind"].get<std::string>() << ",\n";
  out << "};\n}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::cerr << "usage: generate CORE_JSON OPENCL_JSON OPERAND_KINDS_H TABLES_INC\n";
    return 2;
  }
  const json core = json::parse(std::ifstream(argv[1]));
  std::ofstream kinds(argv[3]);
  std::ofstream tables(argv[4]);
  WriteKinds(core, kinds);
  Generator().Write(core, json::parse(std::ifstream(argv[2])), tables);
  return kinds.flush() && tables.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
