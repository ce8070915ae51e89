#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "core/binary/reader.h"
#include "core/binary/writer.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/khronos/khronos.h"
#include "core/verify/verifier.h"
#include "testing/assembly.h"
#include "testing/files.h"

namespace spvlegal {
namespace {

using Words = std::vector<uint32_t>;

std::vector<spv::Op> CodeOf(const Module& module) {
  std::vector<spv::Op> ops;
  // An Abort is written as an extended instruction of our own.
  module.ForEachInst([&](const Inst* inst) { ops.push_back(inst->op() == kOpAbort ? spv::OpExtInst : inst->op()); });
  return ops;
}

void ExpectFatal(Code code, const std::string& text, const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "no error, but expected: " << text;
  } catch (const FatalError& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_NE(std::string(error.what()).find(text), std::string::npos) << error.what();
  }
}

void Read(const Words& words) {
  Module module;
  ReadModule(words, module);
}

TEST(RoundTrip, KeepsTheCodeAndTheValidityOfTheCorpus) {
  size_t valid = 0;
  for (const auto& file : test::FindFiles("testdata/corpus", ".spv")) {
    SCOPED_TRACE(file);
    const Words input = test::ToWords(test::ReadFile(file));
    Module first;
    ReadModule(input, first);
    const Words output = WriteModule(first);
    Module second;
    ReadModule(output, second);
    EXPECT_EQ(CodeOf(first), CodeOf(second));
    EXPECT_EQ(first.variables.size(), second.variables.size());
    EXPECT_EQ(Verify(second).has_value(), Verify(first).has_value());
    if (first.from_kernel || !khronos::IsValid(input, {.vulkan_minor = 3})) continue;
    ++valid;
    EXPECT_EQ(khronos::Validate(output, {.vulkan_minor = 3}), std::nullopt);
    EXPECT_EQ(WriteModule(second), output);
  }
  EXPECT_GT(valid, 0);
}

TEST(Reader, RefusesEveryTruncation) {
  const Words whole = test::Assembled(test::Shader("%x = OpIAdd %u32 %u32_1 %u32_2"));
  for (auto end = whole.begin(); end != whole.end(); ++end) {
    // What stands before the entry point is a whole, if empty, module.
    const bool is_whole = (*end & spv::OpCodeMask) == spv::OpEntryPoint && *end > spv::OpCodeMask;
    if (is_whole) continue;
    EXPECT_THROW(Read({whole.begin(), end}), FatalError);
  }
}

TEST(Reader, RefusesBadIds) {
  ExpectFatal(Code::kMalformed, "not defined", [] { test::ModuleOf(test::Shader("%x = OpNot %u32 %missing")); });
  ExpectFatal(Code::kMalformed, "itself", [] { test::ModuleOf(test::Shader("", "%t = OpTypeStruct %t")); });
  ExpectFatal(Code::kMalformed, "not a type", [] { test::ModuleOf(test::Shader("%x = OpNot %u32_1 %u32_1")); });
}

TEST(Reader, RefusesADecorationThatNoEnumerationHolds) {
  ExpectFatal(Code::kMalformed, "does not define",
              [] { test::ModuleOf(test::Shader("", "", "OpDecorate %u32 !0x80000000")); });
}

TEST(Reader, EndsAStringAtItsFirstZero) {
  const std::string name = "OpMemberName %t 0 !0x41004141 !0";
  ExpectFatal(Code::kMalformed, "too many", [&] { test::ModuleOf(test::Shader("", "%t = OpTypeStruct %u32", name)); });
}

TEST(Limits, IdBound) {
  Words words = test::Assembled(test::Shader(""));
  words[3] = limits::kIdBound;
  EXPECT_NO_THROW(Read(words));
  ++words[3];
  ExpectFatal(Code::kLimit, "id bound limit", [&] { Read(words); });
}

TEST(Limits, FileSize) {
  // Pages that are never touched cost nothing.
  const size_t count = limits::kInputBytes / 4 + 1;
  const std::unique_ptr<uint32_t, decltype(&std::free)> words(static_cast<uint32_t*>(std::calloc(count, 4)),
                                                              &std::free);
  ASSERT_TRUE(words);
  *words = spv::MagicNumber;
  Module module;
  ExpectFatal(Code::kLimit, "file size limit", [&] { ReadModule({words.get(), count}, module); });
}

std::string NestedStructs(uint32_t levels, bool innermost_first) {
  std::vector<std::string> lines = {"%t1 = OpTypeStruct %u32\n"};
  for (uint32_t i = 2; i <= levels; ++i) {
    lines.push_back("%t" + std::to_string(i) + " = OpTypeStruct %t" + std::to_string(i - 1) + "\n");
  }
  if (!innermost_first) std::ranges::reverse(lines);
  std::string globals;
  for (const std::string& line : lines) globals += line;
  return test::Shader("", globals);
}

TEST(Limits, Nesting) {
  for (const bool innermost_first : {true, false}) {
    EXPECT_NO_THROW(test::ModuleOf(NestedStructs(limits::kNesting, innermost_first)));
    for (const uint32_t levels : {limits::kNesting + 1, 50000U}) {
      ExpectFatal(Code::kLimit, "nesting limit", [&] { test::ModuleOf(NestedStructs(levels, innermost_first)); });
    }
  }
}

TEST(Limits, ValueParts) {
  const auto module = test::ModuleOf(test::Shader(""));
  Builder builder(*module);
  builder.AtStart(module->functions[0]->entry());
  const auto reshape = [&](uint32_t length) {
    Inst* value = builder.Load(builder.Local(module->ArrayType(module->U32Type(), module->U32(length))));
    return builder.Reshape(module->ArrayType(module->U32Type(), module->U32(length), 16), value);
  };
  EXPECT_EQ(reshape(limits::kValueParts)->size(), limits::kValueParts);
  ExpectFatal(Code::kLimit, "parts", [&] { reshape(limits::kValueParts + 1); });
  ExpectFatal(Code::kLimit, "65535 words", [&] { WriteModule(*module); });
}

TEST(Limits, Growth) {
  const Words words = test::Assembled(test::Shader(""));
  Module module;
  ReadModule(words, module);
  const uint64_t limit = limits::kBaseInstructions + limits::kGrowthFactor * words.size();
  while (module.inst_count() < limit) module.NewInst(spv::OpNop, nullptr);
  ExpectFatal(Code::kLimit, "growth limit", [&] { module.NewInst(spv::OpNop, nullptr); });
}

}  // namespace
}  // namespace spvlegal
