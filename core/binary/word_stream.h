#ifndef SPVLEGAL_CORE_BINARY_WORD_STREAM_H_
#define SPVLEGAL_CORE_BINARY_WORD_STREAM_H_

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/grammar/grammar.h"

namespace spvlegal {

inline constexpr uint32_t kHeaderWords = 5;

// One encoded instruction, with those that continue it.
struct RawInst {
  uint32_t offset = 0;  // In words. 0 means that there is no such instruction.
  spv::Op op = spv::OpNop;
  const grammar::Entry* grammar = nullptr;
  uint32_t type = 0;
  uint32_t result = 0;
  std::span<const uint32_t> operands;
  uint32_t end = 0;

  // 0, which is no id, for an operand that is missing.
  uint32_t operator[](size_t position) const { return position < operands.size() ? operands[position] : 0; }
  // The string that starts at an operand; empty if it is missing.
  std::string_view Text(size_t position) const;
};

// A binary whose header, instruction lengths, opcodes and result ids have been checked.
class WordStream {
 public:
  // Throws FatalError.
  explicit WordStream(std::span<const uint32_t> words);

  uint32_t version() const { return words_[1]; }
  // The tool that made the module, by its number in Khronos's registry.
  uint32_t generator() const { return words_[2] >> 16; }
  uint32_t generator_version() const { return words_[2] & 0xFFFF; }
  uint32_t size() const { return static_cast<uint32_t>(words_.size()); }
  // Above every id that is defined.
  uint32_t id_bound() const { return id_bound_; }
  RawInst At(uint32_t offset) const;
  RawInst Definition(uint32_t id) const {
    return id < id_bound_ && definitions_[id] ? At(definitions_[id]) : RawInst();
  }
  // For each function, in order: the offset after its OpFunctionEnd.
  std::span<const uint32_t> function_ends() const { return function_ends_; }
  // Whether some OpBitcast yields a pointer that is no device address.
  bool casts_pointers() const { return casts_pointers_; }

  [[noreturn]] static void Refuse(const RawInst& inst, std::string_view fault);

  // A table that costs memory only where it is written, since ids may be sparse.
  template <typename T>
  using SparseTable = std::unique_ptr<T[], decltype(&std::free)>;
  template <typename T>
  static SparseTable<T> NewSparseTable(size_t size) {
    SparseTable<T> table(static_cast<T*>(std::calloc(size + 1, sizeof(T))), &std::free);
    if (!table) throw std::bad_alloc();
    return table;
  }

 private:
  // An instruction with its continuations (SPV_INTEL_long_composites).
  struct Joined {
    std::vector<uint32_t> operands;
    uint32_t end = 0;
  };

  void Join(uint32_t head, const RawInst& continuation);
  void NoteStructure(spv::Op op, uint32_t offset, uint32_t end);

  std::span<const uint32_t> words_;
  std::vector<uint32_t> function_ends_;
  std::unordered_map<uint32_t, Joined> joined_;  // By offset.
  bool is_in_function_ = false;
  bool casts_pointers_ = false;
  uint32_t id_bound_ = 0;
  SparseTable<uint32_t> definitions_ = {nullptr, &std::free};
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_WORD_STREAM_H_
