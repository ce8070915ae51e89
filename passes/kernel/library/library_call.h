// A call to an import that may be part of OpenCL C's library, and the translations of each family of functions.
#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_LIBRARY_CALL_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_LIBRARY_CALL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/views.h"
#include "passes/kernel/work_item.h"

namespace spvlegal {

struct LibraryCall {
  Module& module;
  Builder& builder;  // Stands before the call.
  BuiltInLoader& built_ins;
  const Inst* inst;
  std::string_view name;
  bool is_signed;          // As in LibraryName.
  uint32_t element_bytes;  // Likewise.

  Inst* type() const { return inst->type(); }
  uint32_t count() const { return inst->size() - CallOp::kFirstArgument; }
  Inst* arg(uint32_t position) const { return CallOp(inst).argument(position); }
  std::vector<Operand> args() const { return {CallOp(inst).arguments().begin(), CallOp(inst).arguments().end()}; }

  // Checks the result and then the arguments against one letter each: `v` void, `i` integer, `b` integer or bool,
  // `n` number or vector of them, `=` the result's type, `p` pointer, `m` image, `s` sampler, `e` event, `?` anything.
  // The arguments after a `|` may be left out.
  bool Fits(std::string_view signature) const;

  // Between C's truth values and SPIR-V's. A true lane of a vector result has all bits set.
  Inst* Truth(uint32_t position) const;
  Inst* FromTruth(Inst* condition) const;
  // OpenCL C's enumerations as constants of SPIR-V's. The strongest stands in for one that is missing or not constant.
  Inst* Scope(uint32_t position) const;
  uint32_t Ordering(uint32_t position) const;
};

// Removes the affix if it is there.
bool TakePrefix(std::string_view& text, std::string_view prefix);
bool TakeSuffix(std::string_view& text, std::string_view suffix);
std::optional<spv::FPRoundingMode> TakeRounding(std::string_view& name);

// `is_fpclass` for `llvm.is.fpclass.f32` or `spirv.llvm_is_fpclass_f32`. Empty if it is none of LLVM's intrinsics.
std::string IntrinsicName(std::string_view symbol);

// Each emits the instructions of the OpenCL flavour that the call stands for, and returns the result, or the last
// instruction if there is none. It returns null for a name or signature that is not of its family.
Inst* TranslateAtomicCall(const LibraryCall& call);
Inst* TranslateGroupCall(const LibraryCall& call);
Inst* TranslateImageCall(const LibraryCall& call);
Inst* TranslateIntrinsicCall(const LibraryCall& call);     // For a name that IntrinsicName gave.
Inst* TranslateIntrinsicFormula(const LibraryCall& call);  // Likewise.
Inst* TranslateMathCall(const LibraryCall& call);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_LIBRARY_CALL_H_
