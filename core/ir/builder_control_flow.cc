// The part of Builder that makes blocks.
#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

void RetargetPhis(const Block* block, const Block* old_predecessor, Block* new_predecessor) {
  for (Inst* phi = block->first(); Is(phi, spv::OpPhi); phi = phi->next()) {
    for (uint32_t i = 1; i < phi->size(); i += 2) {
      if (phi->arg(i) == old_predecessor) phi->set_operand(i, new_predecessor);
    }
  }
}

Block* Builder::NewBlock() {
  Block* block = module_.NewBlock();
  block_->function()->Insert(block, block_->next());
  return block;
}

Block* Builder::MoveTail() {
  while (before_ && !before_->parent()) before_ = before_->next();
  Block* tail = NewBlock();
  for (Inst* inst : ListRange<Inst>(before_)) tail->Insert(inst);
  if (before_) tail->ForEachSuccessor([&](const Block* successor) { RetargetPhis(successor, block_, tail); });
  before_ = nullptr;
  return tail;
}

// Leaves only the phis and the OpLoopMerge in the header; its code and the cursor move to a block of their own.
void Builder::PeelLoopHeader() {
  Block* header = block_;
  Inst* merge = header->merge();
  Inst* cursor = before_ == merge ? header->terminator() : before_;
  before_ = header->first_code();
  Block* body = MoveTail();
  header->Insert(merge);
  Emit(spv::OpBranch, nullptr, {body});
  if (merge->arg(1) == header) merge->set_operand(1, body);
  block_ = body;
  before_ = cursor;
}

Block* Builder::Split() {
  while (before_ && !before_->parent()) before_ = before_->next();
  if (before_ && Is(block_->merge(), spv::OpLoopMerge)) PeelLoopHeader();
  return MoveTail();
}

void Builder::If(Inst* condition, const std::function<void()>& then) {
  Block* merge = Split();
  Block* taken = NewBlock();
  Emit(spv::OpSelectionMerge, nullptr, {merge, Lit(0)});
  Emit(spv::OpBranchConditional, nullptr, {condition, taken, merge});
  AtEnd(taken);
  then();
  // `then` may leave the function.
  if (!block_->terminator() || !IsTerminator(block_->terminator()->op())) Emit(spv::OpBranch, nullptr, {merge});
  block_ = merge;
  before_ = merge->first();
}

Inst* Builder::IfElse(Inst* condition, const std::function<Inst*()>& then, const std::function<Inst*()>& otherwise) {
  Block* merge = Split();
  Block* second = NewBlock();
  Block* first = NewBlock();
  Emit(spv::OpSelectionMerge, nullptr, {merge, Lit(0)});
  Emit(spv::OpBranchConditional, nullptr, {condition, first, second});
  std::vector<Operand> incoming;
  for (Block* arm : {first, second}) {
    AtEnd(arm);
    if (Inst* value = arm == first ? then() : otherwise()) incoming.insert(incoming.end(), {value, block_});
    Emit(spv::OpBranch, nullptr, {merge});
  }
  block_ = merge;
  before_ = merge->first();
  return incoming.empty() ? nullptr : Emit(spv::OpPhi, incoming[0].id()->type(), incoming);
}

std::vector<Inst*> Builder::While(std::vector<Inst*> carried,
                                  const std::function<Inst*(std::span<Inst* const>)>& condition,
                                  const std::function<void(std::span<Inst*>)>& body) {
  Block* merge = Split();
  Block* before = block_;
  Block* latch = NewBlock();
  Block* work = NewBlock();
  Block* test = NewBlock();
  Block* header = NewBlock();
  Emit(spv::OpBranch, nullptr, {header});

  AtEnd(header);
  for (Inst*& value : carried) value = Emit(spv::OpPhi, value->type(), {value, before, value, latch});
  Emit(spv::OpLoopMerge, nullptr, {merge, latch, Lit(0)});
  Emit(spv::OpBranch, nullptr, {test});

  AtEnd(test);
  Inst* again = condition(carried);
  Emit(spv::OpBranchConditional, nullptr, {again, work, merge});

  AtEnd(work);
  std::vector<Inst*> next = carried;
  body(next);
  Emit(spv::OpBranch, nullptr, {latch});
  AtEnd(latch).Emit(spv::OpBranch, nullptr, {header});
  for (size_t i = 0; i < carried.size(); ++i) carried[i]->set_operand(2, next[i]);

  block_ = merge;
  before_ = merge->first();
  return carried;
}

void Builder::For(Inst* first, Inst* end, Inst* step, const std::function<void(Inst*)>& body) {
  While(
      {first}, [&](std::span<Inst* const> values) { return Compare(spv::OpULessThan, values[0], end); },
      [&](std::span<Inst*> values) {
        body(values[0]);
        values[0] = Binary(spv::OpIAdd, values[0], step);
      });
}

// A value cannot be indexed at run time, so the elements go from one local variable to another.
Inst* Builder::MapElements(Inst* type, Inst* array, const std::function<Inst*(Inst*)>& convert) {
  Inst* source = Local(array->type());
  Inst* target = Local(type);
  Store(source, array);
  Inst* length = type->arg(1);
  For(module_.Int(length->type(), 0), length, module_.Int(length->type(), 1), [&](Inst* index) {
    Inst* element = convert(Load(AccessChain(source, {index})));
    Store(AccessChain(target, {index}), element);
  });
  return Load(target);
}

}  // namespace spvlegal
