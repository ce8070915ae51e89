#ifndef SPVLEGAL_TESTING_GENERATOR_PROGRAM_H_
#define SPVLEGAL_TESTING_GENERATOR_PROGRAM_H_

#include <cstdint>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace spvlegal::test {

using Words = std::vector<uint32_t>;

// A compute shader for one workgroup, and what it does to its storage buffers, which are bound in order.
struct Program {
  std::string assembly;
  std::vector<Words> before;
  std::vector<Words> after;
  // Lines that may be added before the first decoration, and must change no result.
  std::string names;
  std::string size_marks;
  // Such a `continue` is valid, but is restructured since Mesa miscompiles it.
  bool continues_out_of_two_switches = false;
};

// The same numbers for a seed everywhere, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  uint32_t Word() { return static_cast<uint32_t>(engine_()); }
  uint32_t Below(size_t bound) { return static_cast<uint32_t>(Word() % bound); }
  bool Percent(uint32_t chance) { return Below(100) < chance; }
  template <typename List>
  auto Pick(const List& list) {
    return list[Below(std::size(list))];
  }

 private:
  std::mt19937 engine_;
};

template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_PROGRAM_H_
