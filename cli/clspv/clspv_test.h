// The fixture of spvlegal-clspv's tests: the real program, called as clvk calls it. They need clang-22.
#ifndef SPVLEGAL_CLI_CLSPV_CLSPV_TEST_H_
#define SPVLEGAL_CLI_CLSPV_CLSPV_TEST_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "testing/clvk_host.h"
#include "testing/files.h"
#include "testing/process.h"

namespace spvlegal::test {

using Flags = std::vector<std::string>;

template <typename T>
ClvkArgument Data(const std::vector<T>& values) {
  return {{.bytes = ToBytes(values)}};
}

class Clspv : public ::testing::Test {
 protected:
  void SetUp() override {
    static const bool has_clang = RunProcess({"clang-22", "--version"}).status == 0;
    if (!has_clang) GTEST_SKIP() << "clang-22 is not on PATH";
  }

  void Write(const std::string& name, const std::string& contents) const { WriteFile(folder_ / name, contents); }
  std::string Read(const std::string& name) const { return ReadFile(folder_ / name); }
  bool Exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  // `flags` follow those of clvk.
  ProcessResult Run(const Flags& flags, const Flags& environment = {}) const {
    Flags command = {ToolPath().string() + "-clspv",
                     "-cl-single-precision-constant",
                     "-cl-kernel-arg-info",
                     "-rounding-mode-rte=16,32,64",
                     "-rewrite-packed-structs",
                     "-std430-ubo-layout",
                     "-decorate-nonuniform",
                     "-arch=spir",
                     "--use-native-builtins=fma,sqrt,",
                     "-spv-version=1.6",
                     "-max-pushconstant-size=256",
                     "-max-ubo-size=65536",
                     "-global-offset",
                     "-long-vector",
                     "-module-constants-in-storage-buffer",
                     "-enable-printf",
                     "-printf-buffer-size=4096",
                     "-cl-arm-non-uniform-work-group-size",
                     "--spvlegal-verify-each"};
    command.insert(command.end(), flags.begin(), flags.end());
    return RunProcess(command, {.folder = folder_.path(), .environment = environment});
  }

  ProcessResult Compile(const std::string& source, Flags flags = {}) const {
    Write("source.cl", source);
    flags.insert(flags.end(), {"source.cl", "-o", "out.spv"});
    return Run(flags);
  }

  ClvkHost Load(const ProcessResult& result) const {
    if (result.status != 0) throw std::runtime_error(result.errors);
    return ClvkHost(ToWords(Read("out.spv")));
  }

  ClvkHost Build(const std::string& source, const Flags& flags = {}) const { return Load(Compile(source, flags)); }

  void ExpectFailure(const ProcessResult& result, int status, const std::string& message) const {
    EXPECT_EQ(result.status, status);
    EXPECT_THAT(result.errors, ::testing::HasSubstr(message));
    EXPECT_FALSE(Exists("out.spv"));
  }

  // What the kernel `k` leaves in a buffer, its only argument.
  template <typename T>
  static std::vector<T> Results(const ClvkHost& host, size_t count, const ClvkRange& range = {}) {
    std::vector arguments = {Data(std::vector<T>(count))};
    host.Launch("k", range, arguments);
    return arguments[0].resource.template As<T>();
  }

 private:
  ScratchFolder folder_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_CLI_CLSPV_CLSPV_TEST_H_
