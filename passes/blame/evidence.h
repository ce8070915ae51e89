// What blame is judged by: the words of a complaint, and two modules whose types can be compared.
#ifndef SPVLEGAL_PASSES_BLAME_EVIDENCE_H_
#define SPVLEGAL_PASSES_BLAME_EVIDENCE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/binary/word_stream.h"
#include "core/grammar/grammar.h"
#include "core/ir/module.h"
#include "core/ir/query.h"

namespace spvlegal::blame {

class Rule {
 public:
  explicit Rule(std::string_view text) : text_(text) {}

  bool Names(std::string_view words) const { return !words.empty() && text_.find(words) != std::string_view::npos; }
  bool Names(grammar::Kind kind, uint32_t value) const { return Names(grammar::EnumerantName(kind, value)); }
  // Some complaints end in ": IAdd".
  bool EndsIn(spv::Op op) const {
    return grammar::FindOp(op) && text_.ends_with(": " + std::string(grammar::OpName(op).substr(2)));
  }

 private:
  std::string_view text_;
};

// Numbers types and constants by their structure. It overlooks what the passes change by design: names, layouts, the
// storage class of a logical pointer, and the width and sign of an integer unless the rule is about those.
class Shapes {
 public:
  explicit Shapes(const Rule& rule) : sees_widths_(rule.Names("bit")), sees_signs_(rule.Names("signed")) {}

  // `known` has the numbers of its operands. None of them is 0, or the value of a literal.
  uint64_t Number(const Inst* global, const InstMap<uint64_t>& known);

 private:
  bool sees_widths_;
  bool sees_signs_;
  std::map<std::vector<uint64_t>, uint64_t> numbers_;
};

// A buffer's storage class depends on the version.
inline spv::StorageClass ClassOf(const Inst* variable) {
  return StorageOf(variable) == spv::StorageClassUniform ? spv::StorageClassStorageBuffer : StorageOf(variable);
}

// The input or the output.
class Side {
 public:
  Side(std::span<const uint32_t> words, Shapes& shapes);

  Module& module() { return module_; }
  const Module& module() const { return module_; }
  const WordStream& stream() const { return stream_; }
  const Inst* Node(uint32_t id) const { return id < by_id_.size() ? by_id_[id] : nullptr; }
  // A literal, or the number of a global. For any other value, that of its type.
  uint64_t ShapeOf(Operand operand) const;
  // Among all globals, functions, parameters and code.
  const Inst* Find(const std::function<bool(const Inst*)>& is_it) const;

 private:
  WordStream stream_;
  Module module_;
  std::vector<Inst*> by_id_;
  InstMap<uint64_t> shapes_;
};

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_PASSES_BLAME_EVIDENCE_H_
