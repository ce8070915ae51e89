// Makes GoogleTest tests of cases that are found at run time.
#ifndef SPVLEGAL_TESTING_REGISTER_H_
#define SPVLEGAL_TESTING_REGISTER_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

namespace spvlegal::test {

// Call between InitGoogleTest() and RUN_ALL_TESTS().
inline void RegisterTest(std::string suite, std::string name, std::function<void()> body) {
  class Test : public ::testing::Test {
   public:
    explicit Test(std::function<void()> body) : body_(std::move(body)) {}
    void TestBody() override { body_(); }

   private:
    std::function<void()> body_;
  };
  // In a test filter, '-' starts the patterns to leave out.
  std::ranges::replace(suite, '-', '_');
  std::ranges::replace(name, '-', '_');
  ::testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [body = std::move(body)]() -> ::testing::Test* { return new Test(body); });
}

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_REGISTER_H_
