// What the parts of the writer share.
#ifndef SPVLEGAL_CORE_BINARY_OUTPUT_H_
#define SPVLEGAL_CORE_BINARY_OUTPUT_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/grammar/grammar.h"
#include "core/ir/inst.h"

namespace spvlegal {

inline constexpr size_t kMaxInstructionWords = 0xFFFF;
inline constexpr size_t kMaxTextBytes = (kMaxInstructionWords - 8) * 4;

class Section {
 public:
  Section& Begin(spv::Op op) {
    start_ = words_.size();
    return Word(op);
  }
  Section& Word(uint32_t word) {
    words_.push_back(word);
    return *this;
  }
  Section& Text(std::string_view text) {
    const size_t at = words_.size();
    words_.resize(at + text.size() / 4 + 1);
    if (!text.empty()) std::memcpy(&words_[at], text.data(), text.size());
    return *this;
  }
  void End() {
    const size_t length = words_.size() - start_;
    if (length > kMaxInstructionWords) {
      throw FatalError(Code::kLimit, "an " + std::string(grammar::OpName(static_cast<spv::Op>(words_[start_]))) +
                                         " is past SPIR-V's limit of 65535 words in one instruction");
    }
    words_[start_] |= static_cast<uint32_t>(length) << 16;
  }
  std::vector<uint32_t>& words() { return words_; }

 private:
  std::vector<uint32_t> words_;
  size_t start_ = 0;
};

// The module that is being written, as far as debug information adds to it.
struct Output {
  Section& globals;
  Section& code;
  const InstMap<uint32_t>& ids;
  // Writes a global if it is new, so it cannot be called within an instruction of `globals`.
  std::function<uint32_t(Inst*)> id_of;
  std::function<uint32_t()> define_id;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_OUTPUT_H_
