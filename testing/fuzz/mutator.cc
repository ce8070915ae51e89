#include "testing/fuzz/mutator.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "core/binary/word_stream.h"
#include "core/grammar/grammar.h"

namespace spvlegal::test {
namespace {

using Words = std::vector<uint32_t>;

class Mutator {
 public:
  Mutator(std::vector<Words>& insts, uint32_t seed) : insts_(insts), random_(seed) {}

  void Mutate() {
    const size_t at = Below(insts_.size());
    Words& inst = insts_[at];
    uint32_t& word = inst[inst.size() > 1 ? 1 + Below(inst.size() - 1) : 0];
    constexpr std::array<uint32_t, 12> kNumbers = {0, 1, 2, 3, 4, 7, 8, 16, 64, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
    switch (Below(12)) {
      case 0: insts_.erase(insts_.begin() + static_cast<ptrdiff_t>(at)); break;
      case 1: std::swap(inst, Near(at)); break;
      case 2: insts_.insert(insts_.begin() + static_cast<ptrdiff_t>(at), Words(Near(at))); break;
      case 3: inst[0] += static_cast<uint32_t>(Below(9)) - 4; break;
      case 4: Below(2) == 0 || inst.size() == 1 ? inst.push_back(inst.back()) : inst.pop_back(); break;
      case 5:
      case 6: word = Below(2) == 0 ? kNumbers[Below(kNumbers.size())] : static_cast<uint32_t>(Below(48)); break;
      default: word = LikeId(word); break;
    }
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  Words& Near(size_t at) { return insts_[(at + Below(16) + 8 * insts_.size() - 8) % insts_.size()]; }

  static uint32_t ResultOf(const Words& inst) {
    const grammar::Entry* entry = grammar::FindOp(inst[0] & spv::OpCodeMask);
    return entry && entry->has_result && inst.size() > 1U + entry->has_type ? inst[1 + entry->has_type] : 0;
  }

  // Another id that has the type of `id`, or is the same sort of type or a label too. The verifier often accepts it.
  uint32_t LikeId(uint32_t id) {
    const auto sort = [](const Words& inst) {
      return grammar::FindOp(inst[0] & spv::OpCodeMask)->has_type ? inst[1] << 16 : inst[0] & spv::OpCodeMask;
    };
    const auto definition = std::ranges::find(insts_, id, ResultOf);
    if (id == 0 || definition == insts_.end()) return id + 1;
    Words others = {id + 1};
    for (const Words& inst : insts_) {
      if (ResultOf(inst) != 0 && sort(inst) == sort(*definition)) others.push_back(ResultOf(inst));
    }
    return others[Below(others.size())];
  }

  std::vector<Words>& insts_;
  std::minstd_rand random_;
};

}  // namespace

bool MutateInstructions(Words& words, uint32_t seed) {
  std::vector<Words> insts;
  for (size_t at = kHeaderWords; at < words.size(); at += insts.back().size()) {
    const size_t length = words[at] >> spv::WordCountShift;
    if (length == 0 || length > words.size() - at) return false;
    insts.emplace_back(&words[at], &words[at] + length);
  }
  if (insts.empty()) return false;
  Mutator mutator(insts, seed);
  for (uint32_t count = 0; count <= seed % 2 && !insts.empty(); ++count) mutator.Mutate();
  words.resize(kHeaderWords);
  for (Words& inst : insts) {
    inst[0] = (inst[0] & spv::OpCodeMask) | static_cast<uint32_t>(inst.size() << spv::WordCountShift);
    words.insert(words.end(), inst.begin(), inst.end());
  }
  return true;
}

size_t FindSecondModule(std::span<const uint8_t> input) {
  for (size_t at = size_t{4} * kHeaderWords; at + 4 <= input.size(); at += 4) {
    if (std::memcmp(&input[at], &spv::MagicNumber, 4) == 0) return at;
  }
  return input.size();
}

}  // namespace spvlegal::test
