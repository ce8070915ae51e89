#include "passes/pointers/forms/storage.h"

#include <algorithm>
#include <array>

#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "passes/pointers/resources.h"

namespace spvlegal {

spv::StorageClass FinalStorage(const Root& root, std::span<const Access> accesses) {
  const spv::StorageClass storage = StorageOf(root.variable);
  const bool is_table =
      storage == spv::StorageClassCrossWorkgroup || (storage == spv::StorageClassUniformConstant && !root.is_handle);
  return is_table || std::ranges::any_of(accesses, &Access::is_remote) ? spv::StorageClassPrivate : storage;
}

Inst* BlockAround(Module& module, Inst* member, const Inst* like) {
  const bool is_buffer_block = like->Has(spv::DecorationBufferBlock);
  const std::array decorations = {
      module.NewDecoration(is_buffer_block ? spv::DecorationBufferBlock : spv::DecorationBlock),
      module.NewDecoration(spv::DecorationOffset, {Lit(0)}, 0)};
  return module.StructType({member}, module.NewAttributes({like->name(), {}, 0, decorations}));
}

Storage::Storage(Builder& builder, const Root& root, spv::StorageClass storage, Inst* content, Inst* initializer)
    : b_(builder), module_(builder.module()), root_(root), storage_(storage), content_(content) {
  if (storage == spv::StorageClassFunction) return;
  if (root.owner) {
    global_ = module_.NewVariable(storage, content);
    module_.SetName(global_, root.variable->name());
    return;
  }
  global_ = root.variable;
  global_->set_type(module_.PointerType(storage, WholeType(content)));
  module_.Rewrite(global_, spv::OpVariable, {Lit(storage)});
  if (initializer) module_.AppendOperands(global_, {initializer});
}

Inst* Storage::WholeType(Inst* content) {
  return root_.is_buffer_array ? BufferArrayOf(module_, root_.variable, content) : content;
}

Inst* Storage::Variable(const Access& access) {
  if (global_) return global_;
  Inst*& local = locals_[access.inst->function()];
  if (!local) {
    local = b_.Local(content_);
    module_.SetName(local, root_.variable->name());
  }
  return local;
}

Inst* Storage::ChainInto(Inst* variable, const Access& access, Operands indices) {
  operands_.clear();
  if (root_.is_buffer_array) operands_.emplace_back(access.slot ? access.slot : module_.U32(0));
  operands_.insert(operands_.end(), indices.begin(), indices.end());
  Inst* pointer = b_.AccessChain(variable, operands_);
  const bool picks_descriptor = (root_.is_buffer_array || root_.is_handle) && !operands_.empty();
  if (access.non_uniform && picks_descriptor && !IsConstant(operands_[0].id())) {
    module_.Decorate(pointer, spv::DecorationNonUniform);
  }
  return pointer;
}

Inst* Storage::ViewElement(const Access& access, Inst* scalar, Inst* index) {
  Inst*& view = views_[scalar];
  if (!view) {
    const uint32_t stride = BitWidth(scalar) / 8 * Lanes(scalar);
    Inst* block = BlockAround(module_, module_.ArrayType(scalar, nullptr, stride), content_);
    view = module_.NewVariable(storage_, WholeType(block));
    module_.Undecorate(global_, spv::DecorationRestrict);
    module_.Decorate(global_, spv::DecorationAliased);
    view->set_attributes(global_->attributes());
  }
  return ChainInto(view, access, {module_.U32(0), index});
}

// A read-modify-write of a word loads on behalf of a store, but only in memory that is not shared.
Inst* Storage::WithOperandsOf(const Access& access, Inst* inst) {
  MemoryOperands operands = MemoryOperandsOf(access.inst);
  operands.alignment = 0;
  if (!is_shared()) operands = {.flags = operands.flags & ~uint32_t{spv::MemoryAccessNonPrivatePointerMask}};
  return SetMemoryOperands(module_, inst, operands);
}

Inst* Storage::Load(const Access& access, Inst* pointer) { return WithOperandsOf(access, b_.Load(pointer)); }

void Storage::Store(const Access& access, Inst* pointer, Inst* value) {
  WithOperandsOf(access, b_.Store(pointer, value));
}

}  // namespace spvlegal
