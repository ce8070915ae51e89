// What a kernel's printf prints through the validation layer, beside the host's snprintf.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <limits>

#include "testing/validation_layer.h"

namespace spvlegal::test {
namespace {

// Each work-item prints with the values of one row.
constexpr size_t kRows = 16;

template <typename T>
using Column = std::array<T, kRows>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

constexpr Column<int32_t> kInts = {0,   1,   -1,  7,     8,      9,     10,        -9,
                                   -10, 255, 256, 99999, 100000, -4096, INT32_MAX, INT32_MIN};
constexpr Column<int64_t> kLongs = {0,
                                    1,
                                    -1,
                                    9,
                                    10,
                                    -10,
                                    4095,
                                    4096,
                                    0xFFFFFFFF,
                                    0x100000000,
                                    -0x100000000,
                                    999999999999,
                                    1000000000000,
                                    0xABCDEF012345,
                                    INT64_MAX,
                                    INT64_MIN};
constexpr Column<float> kFloats = {0,    -0.0F,    1,         -1.5F, 0.1F,      9.994F,     9.996F, -9.996F,
                                   9.5F, 0.00009F, 123456.7F, 3e38F, kInfinity, -kInfinity, kNan,   -kNan};
constexpr Column<double> kDoubles = {0,     -0.0,   0.1,        -1.5,   9.995,  9.9951,    -98.5,      1e-5,
                                     1e-99, 1e-100, 9.99999e99, -1e300, 5e-324, kInfinity, -kInfinity, kNan};

// A kernel of printf calls whose values come from a buffer, so that none is known when compiling.
class Printf : public ::testing::Test {
 protected:
  template <typename... T>
  void LikeC(const std::string& format, const Column<T>&... columns) {
    Call(format, {Load(columns)...});
    Expect(format, columns...);
  }

  template <typename... T>
  void Expect(const std::string& format, const Column<T>&... columns) {
    for (size_t row = 0; row < kRows; ++row) {
      std::array<char, 4096> text{};
      std::snprintf(text.data(), text.size(), format.c_str(), columns[row]..., 0);
      expected_.emplace_back(text.data());
    }
  }

  template <typename T>
  std::string Load(const Column<T>& column) {
    const std::string type = (std::is_integral_v<T> ? "u" : "f") + std::to_string(8 * sizeof(T));
    const std::string start = Global("OpConstant %u32 " + std::to_string(data_.size()));
    for (const T& value : column) std::memcpy(&data_.emplace_back(), &value, sizeof(T));
    const std::string slot = Code("OpPtrAccessChain %p_u64 %data " + Code("OpIAdd %u32 %row " + start));
    return Code("OpLoad %" + type + " " + (type == "u64" ? slot : Code("OpBitcast %p_" + type + " " + slot)));
  }

  std::string String(const std::string& text) {
    std::string characters;
    for (const char each : text + '\0') characters += " " + Global("OpConstant %u8 " + std::to_string(each));
    const std::string type = Global("OpTypeArray %u8 " + Global("OpConstant %u32 " + std::to_string(text.size() + 1)));
    const std::string contents = Global("OpConstantComposite " + type + characters);
    const std::string pointer = Global("OpTypePointer UniformConstant " + type);
    return Code("OpBitcast %text " + Global("OpVariable " + pointer + " UniformConstant " + contents));
  }

  void Call(const std::string& format, const std::vector<std::string>& arguments) {
    std::string call = "OpExtInst %u32 %std printf " + String(format);
    for (const std::string& argument : arguments) call += " " + argument;
    Code(call);
  }

  std::string Global(const std::string& instruction) { return Append(globals_, instruction); }
  std::string Code(const std::string& instruction) { return Append(code_, instruction); }

  void Check(std::vector<std::string> arguments = {}) {
    arguments.emplace_back("--verify-each");
    const ToolRun run = RunToolWithReflection({.inputs = {{"in.spvasm", Assembly()}}, .arguments = arguments});
    ASSERT_TRUE(run.module) << run.errors;
    DeviceNeeds needs = ReflectedNeeds(run.reflection);
    needs.prints = true;
    Dispatch dispatch{.groups = {kRows, 1, 1}, .resources = {StorageBuffer(0, data_)}};
    const LayerReport report = RunUnderLayer(needs, *run.module, &dispatch);
    ASSERT_EQ(report.lacking + report.errors, "");
    std::multiset<std::string> unexpected(report.printed.begin(), report.printed.end());
    std::erase_if(expected_, [&](const std::string& text) { return !unexpected.extract(text).empty(); });
    EXPECT_THAT(expected_, ::testing::IsEmpty()) << "these were not printed";
    EXPECT_THAT(unexpected, ::testing::IsEmpty());
  }

 private:
  std::string Append(std::string& section, const std::string& instruction) {
    std::string id = "%v" + std::to_string(++ids_);
    section += id + " = " + instruction + "\n";
    return id;
  }

  std::string Assembly() const {
    return R"(
      OpCapability Kernel
      OpCapability Addresses
      OpCapability Int8
      OpCapability Int16
      OpCapability Int64
      OpCapability Float64
      %std = OpExtInstImport "OpenCL.std"
      OpMemoryModel Physical32 OpenCL
      OpEntryPoint Kernel %main "main" %gid
      OpDecorate %gid BuiltIn GlobalInvocationId
      %void = OpTypeVoid
      %bool = OpTypeBool
      %u8 = OpTypeInt 8 0
      %u32 = OpTypeInt 32 0
      %u64 = OpTypeInt 64 0
      %f32 = OpTypeFloat 32
      %f64 = OpTypeFloat 64
      %sizes = OpTypeVector %u32 3
      %p_sizes = OpTypePointer Input %sizes
      %p_u32 = OpTypePointer CrossWorkgroup %u32
      %p_u64 = OpTypePointer CrossWorkgroup %u64
      %p_f32 = OpTypePointer CrossWorkgroup %f32
      %p_f64 = OpTypePointer CrossWorkgroup %f64
      %text = OpTypePointer UniformConstant %u8
      %fn = OpTypeFunction %void %p_u64
      %gid = OpVariable %p_sizes Input
    )" + globals_ +
           R"(
      %main = OpFunction %void None %fn
      %data = OpFunctionParameter %p_u64
      %start = OpLabel
      %ids = OpLoad %sizes %gid
      %row = OpCompositeExtract %u32 %ids 0
    )" + code_ +
           "OpReturn\nOpFunctionEnd";
  }

  std::string globals_;
  std::string code_;
  size_t ids_ = 0;
  std::vector<uint64_t> data_ = {0};
  std::vector<std::string> expected_;
};

// The format is part of the text, so that a failure names it.
std::string Labelled(const std::string& specifier) { return specifier + " [%" + specifier + "]\n"; }

TEST_F(Printf, Integers) {
  for (const char* each : {"d", "i", "u", "o", "x", "X", "7d", "07d", ".3d", "8.3X", ".0d", "hhd", "hhx", "hd", "hu"}) {
    LikeC(Labelled(each), kInts);
  }
  for (const char* each : {"ld", "li", "lu", "lo", "lx", "lX", "22ld", "022lu", "20.18lx"})
    LikeC(Labelled(each), kLongs);
  Check();
}

TEST_F(Printf, SignsAndPrefixesOfIntegers) {
  for (const char* each : {"+d", " d",  "+ i",   "+u",   "+5d", " 5d",  "+05d", "+6.3d", "+06.3d", "+.0d", "#x",
                           "#X", "#6x", "#010x", "#.0x", "#o",  "#.3o", "#.0o", "#5o",   "#05o",   "+hhd"}) {
    LikeC(Labelled(each), kInts);
  }
  for (const char* each : {"+ld", "#lx", "#018lX", "#lo"}) LikeC(Labelled(each), kLongs);
  Check();
}

TEST_F(Printf, IntegersPaddedOnTheRight) {
  for (const char* each : {"-d", "-6d", "-06d", "-+4d", "-12u", "-#6x", "-5.3o", "-2.0d"}) LikeC(Labelled(each), kInts);
  LikeC(Labelled("-22ld"), kLongs);
  Check();
}

TEST_F(Printf, Floats) {
  for (const char* each : {"f",  "F",  "e",   "E",     "g",      "G",     "a",     "A",    "012.3f", ".0f", "+f",  " e",
                           "+g", "+a", " 9g", "+8.2f", "+08.2f", "-8.2f", "-+14e", "#.0f", "#6.0f",  "#g",  "#.3G"}) {
    LikeC(Labelled(each), kFloats);
  }
  Check();
}

TEST_F(Printf, Doubles) {
  for (const char* each : {"f", "lf", ".17lg", "le", "la", "+lf", "-7.2f", "-12.2e", "+12.2E", "#.2g"}) {
    LikeC(Labelled(each), kDoubles);
  }
  LikeC("%d %f %lu %f %x\n", kInts, kDoubles, kLongs, kFloats, kInts);
  Check();
}

TEST_F(Printf, TextThatTouchesAConversion) {
  LikeC("%d%%", kInts);
  LikeC("%d%% of %.1f%%%%\n", kInts, kDoubles);
  LikeC("%%%u%%d %%ul %lu\n", kInts, kLongs);
  LikeC("%d%d%% %f%x%f%%\n", kInts, kInts, kFloats, kInts, kDoubles);
  LikeC("%ul %dl %flux %flux %lul %u\n", kInts, kInts, kFloats, kDoubles, kLongs, kInts);
  LikeC("%-3d%% %+dl\n", kInts, kInts);
  LikeC("100%%\n");
  Call("", {});
  Check();
}

TEST_F(Printf, WithoutInt64AnLIsSetApart) {
  Call("%dl %+.1f\n", {Load(kInts), Load(kDoubles)});
  Expect("%d l %+.1f\n", kInts, kDoubles);
  Check({"--forbid", "Int64"});
}

TEST_F(Printf, Vectors) {
  const auto pair = [&](const std::string& scalar, const std::string& value) {
    return Code("OpCompositeConstruct " + Global("OpTypeVector " + scalar + " 2") + " " + value + " " + value);
  };
  Call("%#v2hlx %+.2v2hlf\n", {pair("%u32", Load(kInts)), pair("%f32", Load(kFloats))});
  Expect("%#x,%#x %+.2f,%+.2f\n", kInts, kInts, kFloats, kFloats);
  Call("%v2hhd %v2ld %v2le%%\n",
       {pair("%u8", Code("OpUConvert %u8 " + Load(kInts))), pair("%u64", Load(kLongs)), pair("%f64", Load(kDoubles))});
  Expect("%hhd,%hhd %ld,%ld %e,%e%%\n", kInts, kInts, kLongs, kLongs, kDoubles, kDoubles);
  Check();
}

TEST_F(Printf, ConstantsStringsAndCharacters) {
  const std::string percent = Global("OpConstant %u32 37");
  Call("%-4d|%+.1f|%d%c|%-3c|%d%.3s|%-5s|\n",
       {percent, Global("OpConstant %f64 0.3"), percent, percent, percent, percent, String("lines"), String("a%b")});
  Expect("37  |+0.3|37%%|%%  |37lin|a%%b  |\n");

  const std::string is_first = Code("OpIEqual %bool %row " + Global("OpConstant %u32 0"));
  Call("%2c %s %+d\n", {Code("OpSelect %u32 " + is_first + " " + Global("OpConstant %u32 121") + " " + percent),
                        Code("OpSelect %text " + is_first + " " + String("yes") + " " + String("no")), Load(kInts)});
  Column<int> characters;
  Column<const char*> words;
  characters.fill('%');
  words.fill("no");
  characters[0] = 'y';
  words[0] = "yes";
  Expect("%2c %s %+d\n", characters, words, kInts);
  Check();
}

TEST_F(Printf, WhatCannotBeExactKeepsItsValues) {
  Call("%-9g|%+9a|%#.0e|%c\n", {Load(kFloats), Load(kFloats), Load(kFloats), Load(kInts)});
  Expect("%9g|%9a|%.0e|%hhu\n", kFloats, kFloats, kFloats, kInts);
  const std::string value = Load(kInts);
  Call("%-6d|%-6d|%+d\n", {value, value, value});
  Expect("%-6d|%6d|%+d\n", kInts, kInts, kInts);
  Check();
}

TEST_F(Printf, ADoubleAfter32ValuesStartsAMessage) {
  std::string zeros;
  for (int count = 0; count < 32; ++count) zeros += "%.0d";
  std::vector<std::string> arguments(32, Global("OpConstant %u32 0"));
  arguments.push_back(Load(kDoubles));
  Call(zeros + "first%g\n", arguments);
  Expect("first");
  Expect("%g\n", kDoubles);
  Check();
}

}  // namespace
}  // namespace spvlegal::test
