#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_STORAGE_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_STORAGE_H_

#include <span>
#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"
#include "passes/pointers/access.h"
#include "passes/pointers/analysis/roots.h"
#include "passes/pointers/forms/bound_sizes.h"

namespace spvlegal {

// The class that a root ends up in: constant tables are Private, and so are locals that other functions reach.
spv::StorageClass FinalStorage(const Root& root, std::span<const Access> accesses);

// The variable that holds a root's memory from now on, and the instructions that touch it.
class Storage {
 public:
  // Gives the root that content type. A global keeps its variable; a local gets one in each copy of its function.
  Storage(Builder& builder, const Root& root, spv::StorageClass storage, Inst* content, Inst* initializer);

  spv::StorageClass storage() const { return storage_; }
  // Whether other invocations may write to the same words.
  bool is_shared() const { return storage_ != spv::StorageClassFunction && storage_ != spv::StorageClassPrivate; }

  // `indices` lead from the content type.
  Inst* Chain(const Access& access, Operands indices) { return ChainInto(Variable(access), access, indices); }
  // Element `index` of a second view of a storage buffer, as an array of that scalar or vector.
  Inst* ViewElement(const Access& access, Inst* scalar, Inst* index);

  // With the memory operands of the access that still apply.
  Inst* Load(const Access& access, Inst* pointer);
  void Store(const Access& access, Inst* pointer, Inst* value);

  PartialWords& partial_words() { return partial_words_; }

 private:
  Inst* Variable(const Access& access);
  Inst* WholeType(Inst* content);
  Inst* ChainInto(Inst* variable, const Access& access, Operands indices);
  Inst* WithOperandsOf(const Access& access, Inst* inst);

  Builder& b_;
  Module& module_;
  const Root& root_;
  spv::StorageClass storage_;
  Inst* content_;
  Inst* global_ = nullptr;
  std::unordered_map<const Function*, Inst*> locals_;
  std::unordered_map<const Inst*, Inst*> views_;
  std::vector<Operand> operands_;
  PartialWords partial_words_;
};

// A Block with one member at offset 0. `like` is the type that it stands in for, and gives it its name and sort.
Inst* BlockAround(Module& module, Inst* member, const Inst* like);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_STORAGE_H_
