#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_BOUND_SIZES_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_BOUND_SIZES_H_

#include <span>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"
#include "passes/pointers/access.h"

namespace spvlegal {

// What holds for a root's memory as a whole, once its form is chosen.

// The loads and stores that take only part of a word of a root that invocations share.
struct PartialWords {
  Inst* variable = nullptr;
  std::vector<Inst*> loads;
  std::vector<const Inst*> stores;
  // The root is measured in words.
  std::vector<const Inst*> queries;
};

// Answers the accesses of kind kBytes.
void EmitBoundSize(Builder& builder, std::span<const Access> queries, PartialWords& words);

// A store of part of a word is atomic, and would race with a plain load of the rest. Makes such loads atomic too, and
// tells each entry point which buffers the host must bind in whole words.
void SettlePartialWords(PassContext& context, std::span<const PartialWords> all);

// That of an atomic on part of a word.
spv::Scope ScopeOfWords(const Module& module, spv::StorageClass storage);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_BOUND_SIZES_H_
