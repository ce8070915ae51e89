#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>

#include "api/spvlegal.h"
#include "api/spvlegal.hpp"
#include "testing/corpus.h"

namespace spvlegal::api {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::string_view kShader = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main"
  OpExecutionMode %main LocalSize 1 1 1
  %void = OpTypeVoid
  %signature = OpTypeFunction %void
  %main = OpFunction %void None %signature
  %start = OpLabel
  OpReturn
  OpFunctionEnd
)";

using CResult = std::unique_ptr<spvlegal_result, decltype(&spvlegal_result_free)>;

CResult LegalizeInC(std::string_view text, const std::vector<spvlegal_option>& options) {
  const spvlegal_input input = {"in", text.data(), text.size()};
  return {spvlegal_legalize(&input, 1, options.data(), options.size()), spvlegal_result_free};
}

TEST(CppApi, TakesTextAndWords) {
  const Result first = Legalize({{"text", kShader}});
  ASSERT_EQ(first.status, Status::kDone) << first.diagnostics.Render();
  const Result second = Legalize({{"words", first.words}}, {{"emit", "spvasm"}});
  EXPECT_EQ(second.words, first.words);
  EXPECT_THAT(second.text, HasSubstr("OpEntryPoint GLCompute"));
}

TEST(CppApi, RefusesBadOptionsByName) {
  const std::vector<Option> bad = {{"nonsense", ""},
                                   {"target-env", "vulkan1.5"},
                                   {"forbid", "Int8,Int7"},
                                   {"workgroup-size", "0"},
                                   {"workgroup-size", "1,2,3,4"},
                                   {"workgroup-size", "8x8"},
                                   {"workgroup-size", "4294967296"},
                                   {"passes", "nonsense"},
                                   {"strip-debug", "no"},
                                   {"symbol", "a;b"}};
  for (const Option& option : bad) {
    const Result result = Legalize({{"in", kShader}}, {option});
    EXPECT_EQ(result.status, Status::kBadUsage) << option.name << "=" << option.value;
    EXPECT_THAT(result.diagnostics.Render(), HasSubstr("`" + option.name + "`"));
  }
  EXPECT_EQ(Legalize({}).status, Status::kBadUsage);
  EXPECT_EQ(CheckOptions({{"workgroup-size", "8, 8"}, {"allow", "StorageBuffer8BitAccess,Int8"}}), "");
}

TEST(CppApi, GivesTheSameResultsOnManyThreads) {
  const std::vector<test::Case> corpus = test::LoadCorpus();
  const auto run_some = [&] {
    std::vector<std::pair<std::vector<uint32_t>, std::string>> results;
    for (size_t index = 0; index < corpus.size(); index += 9) {
      const test::InputFile& input = corpus[index].inputs.front();
      Result result = Legalize({{input.name, input.contents}}, {{"optimize", "size"}});
      results.emplace_back(std::move(result.words), result.diagnostics.Render());
    }
    return results;
  };
  std::vector<std::future<decltype(run_some())>> threads;
  for (int count = 0; count < 4; ++count) threads.push_back(std::async(std::launch::async, run_some));
  const auto expected = threads.back().get();
  threads.pop_back();
  for (auto& thread : threads) EXPECT_EQ(thread.get(), expected);
}

TEST(CApi, ReturnsWordsAndTexts) {
  const CResult result = LegalizeInC(kShader, {{"time-passes", nullptr}, {"emit", "c-header"}, {"symbol", "blur"}});
  ASSERT_EQ(spvlegal_result_status(result.get()), SPVLEGAL_DONE);
  size_t count = 0;
  const uint32_t* words = spvlegal_result_words(result.get(), &count);
  EXPECT_EQ(std::vector(words, words + count), Legalize({{"in", kShader}}).words);
  EXPECT_THAT(spvlegal_result_text(result.get(), SPVLEGAL_EMITTED), HasSubstr("uint32_t blur["));
  EXPECT_THAT(spvlegal_result_text(result.get(), SPVLEGAL_TRACE), HasSubstr(" ms "));
  EXPECT_STREQ(spvlegal_result_text(result.get(), SPVLEGAL_DIAGNOSTICS_TEXT), "");
  EXPECT_STREQ(spvlegal_result_text(result.get(), 99), "");
  EXPECT_EQ(spvlegal_result_diagnostic(result.get(), 0), nullptr);
  EXPECT_EQ(spvlegal_version(), Version());
}

TEST(CApi, ReturnsDiagnostics) {
  const CResult result = LegalizeInC("OpCapability Shader\nOpCapability Nonsense", {});
  EXPECT_EQ(spvlegal_result_status(result.get()), SPVLEGAL_REFUSED);
  EXPECT_EQ(spvlegal_result_words(result.get(), nullptr), nullptr);
  const spvlegal_diagnostic* diagnostic = spvlegal_result_diagnostic(result.get(), 0);
  ASSERT_NE(diagnostic, nullptr);
  EXPECT_TRUE(diagnostic->is_error);
  EXPECT_STREQ(diagnostic->code, "malformed");
  EXPECT_STREQ(diagnostic->file, "in");
  EXPECT_EQ(diagnostic->line, 2U);
  EXPECT_THAT(diagnostic->message, HasSubstr("Nonsense"));
  EXPECT_THAT(spvlegal_result_text(result.get(), SPVLEGAL_DIAGNOSTICS_JSON), HasSubstr(R"("code": "malformed")"));
}

TEST(CApi, SharesOneResultAndMakesManyOnManyThreads) {
  const std::vector<spvlegal_option> options = {{"passes", "all"}, {"reflect", nullptr}, {"emit", "spvasm"}};
  const CResult shared = LegalizeInC("OpNonsense", {});
  const auto work = [&] {
    std::string texts;
    for (int round = 0; round < 20; ++round) {
      const CResult own = LegalizeInC(kShader, options);
      for (int which = SPVLEGAL_DIAGNOSTICS_TEXT; which <= SPVLEGAL_EMITTED; ++which) {
        texts.append(spvlegal_result_text(shared.get(), which)).append(spvlegal_result_text(own.get(), which));
      }
    }
    return texts;
  };
  std::vector<std::future<std::string>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  const std::string expected = work();
  EXPECT_THAT(expected, AllOf(HasSubstr("OpNonsense"), HasSubstr("OpEntryPoint"), HasSubstr("entry_points")));
  for (auto& thread : threads) EXPECT_EQ(thread.get(), expected);
}

TEST(CApi, SurvivesNullPointers) {
  const CResult result(spvlegal_legalize(nullptr, 1, nullptr, 0), spvlegal_result_free);
  EXPECT_EQ(spvlegal_result_status(result.get()), SPVLEGAL_BAD_USAGE);
  EXPECT_EQ(spvlegal_result_status(LegalizeInC(kShader, {{nullptr, nullptr}}).get()), SPVLEGAL_BAD_USAGE);
  EXPECT_EQ(spvlegal_result_status(nullptr), SPVLEGAL_INTERNAL_ERROR);
  EXPECT_STREQ(spvlegal_result_text(nullptr, SPVLEGAL_DIAGNOSTICS_TEXT), "");
}

}  // namespace
}  // namespace spvlegal::api
