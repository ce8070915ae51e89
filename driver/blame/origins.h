#ifndef SPVLEGAL_DRIVER_BLAME_ORIGINS_H_
#define SPVLEGAL_DRIVER_BLAME_ORIGINS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal::blame {

using InstTest = std::function<bool(const Inst*)>;

// Variables and functions, then code, then types and constants: the places that tell a user most come first.
std::vector<const Inst*> AllNodes(const Module& module);

// The live code of the inputs, as it was before the passes. Reading is deterministic, so an instruction of the output
// has the index of its origin, or a higher one than any here if a pass made it.
class Origins {
 public:
  Origins(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted);

  Module& module() { return module_; }
  const Module& module() const { return module_; }
  // Which of the inputs has it.
  size_t InputOf(const Inst* in) const;
  const Inst* Find(const InstTest& is_it) const;

  // Null if a pass made `out`.
  const Inst* OriginOf(const Inst* out) const { return by_index_.Get(out); }
  // The origin of `out`, if it has the same opcode and `fits`. Passes copy functions and intern types anew without a
  // record, so for what a pass made any instruction that fits will do, best one from the same line.
  const Inst* SourceOf(const Inst* out, const InstTest& fits) const;

  // These overlook what the passes change by design: names, layouts, the storage class of a logical pointer, and
  // narrow integers and stored bools that became words. A computed value is compared by its type.
  bool SameType(const Inst* in, const Inst* out) const;
  bool SameOperands(std::span<const Operand> in, std::span<const Operand> out) const;
  // `in` and `out` are what two pointers lead to.
  bool SamePointee(const Inst* in, const Inst* out) const { return SameData(in, out, /*is_stored=*/true); }

 private:
  bool SameOperand(Operand in, Operand out) const;
  bool SameData(const Inst* in, const Inst* out, bool is_stored) const;

  Module module_;
  std::vector<std::vector<Inst*>> by_input_;
  std::vector<const Inst*> nodes_;
  InstMap<const Inst*> by_index_;
  // By PairKey, and by whether the data is stored.
  mutable std::map<std::pair<uint64_t, bool>, bool> same_data_;
};

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_DRIVER_BLAME_ORIGINS_H_
