// Every output of the corpus under the validation layer, on a device with only what `--reflect` lists. The corpus runs
// no images and draws nothing, so the text cases for those come too.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "testing/corpus.h"
#include "testing/files.h"
#include "testing/register.h"
#include "testing/text_case.h"
#include "testing/validation_layer.h"

namespace spvlegal::test {
namespace {

using ::testing::HasSubstr;

void ExpectNoComplaint(const Case& original) {
  const ToolRun run = RunToolWithReflection(original);
  if (IsRightlyRefused(original, run)) return;
  ASSERT_TRUE(run.module) << run.errors;
  const Case test = WithGlobals(original, run);
  std::optional<Dispatch> dispatch = test.dispatch;
  DeviceNeeds needs = ReflectedNeeds(run.reflection);
  // The layer's copy of spirv-val is older than these debug instructions. The corpus test runs ours.
  needs.skips_spirv_val = FromWords(*run.module).find("NonSemantic.Shader.DebugInfo.102") != std::string::npos;
  const LayerReport report = RunUnderLayer(needs, *run.module, dispatch ? &*dispatch : nullptr);
  ASSERT_EQ(report.errors, "");
  if (!report.lacking.empty()) GTEST_SKIP() << "the device lacks " << report.lacking;
  EXPECT_EQ(dispatch ? CheckContents(test, *dispatch) : "", "");
}

Case Named(const std::string& start) {
  static const std::vector<Case> corpus = LoadCorpus();
  return corpus.at(std::ranges::find_if(corpus, [&](const Case& each) { return each.name.starts_with(start); }) -
                   corpus.begin());
}

TEST(Layer, ComplainsOfAFeatureLeftOut) {
  const ToolRun run = RunToolWithReflection(Named("floats/double_div_sqrt/"));
  DeviceNeeds needs = ReflectedNeeds(run.reflection);
  ASSERT_EQ(needs.features.erase("shaderFloat64"), 1U);
  EXPECT_THAT(RunUnderLayer(needs, run.module.value()).errors, HasSubstr("shaderFloat64"));
}

TEST(Layer, ComplainsOfAnExtensionLeftOut) {
  const ToolRun run = RunToolWithReflection(Named("faithful/byte_store_vulkan_1_0/"));
  DeviceNeeds needs = ReflectedNeeds(run.reflection);
  ASSERT_EQ(needs.extensions.erase("VK_KHR_storage_buffer_storage_class"), 1U);
  EXPECT_THAT(RunUnderLayer(needs, run.module.value()).errors, HasSubstr("VK_KHR_storage_buffer_storage_class"));
}

TEST(Layer, ComplainsOfABufferLeftOut) {
  Case test = Named("opencl/saxpy/");
  const ToolRun run = RunToolWithReflection(test);
  test.dispatch->resources.pop_back();
  EXPECT_THAT(RunUnderLayer(ReflectedNeeds(run.reflection), run.module.value(), &*test.dispatch).errors,
              HasSubstr("VUID-VkComputePipelineCreateInfo-layout"));
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  namespace test = spvlegal::test;
  testing::InitGoogleTest(&argc, argv);
  for (const test::Case& each : test::LoadCorpus()) {
    if (each.status == 0) test::RegisterTest("Reflected", each.name, [each] { test::ExpectNoComplaint(each); });
  }
  const std::string common = test::ReadFile("testdata/passes/common.spvasm");
  for (const std::string file : {"images.spvasm", "sampling.spvasm"}) {
    for (const test::Case& each : test::ParseTextCases(test::ReadFile("testdata/passes/images/" + file), common)) {
      if (each.status == 0) test::RegisterTest("Images", each.name, [each] { test::ExpectNoComplaint(each); });
    }
  }
  for (const std::filesystem::path& file : test::FindFiles("testdata/passes/graphics", ".spvasm")) {
    for (const test::Case& each : test::ParseTextCases(test::ReadFile(file), common)) {
      if (each.dispatch) test::RegisterTest("Drawn", each.name, [each] { test::ExpectNoComplaint(each); });
    }
  }
  return RUN_ALL_TESTS();
}
