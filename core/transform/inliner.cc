#include "core/transform/inliner.h"

#include <algorithm>

#include "core/ir/debug_info.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsReturn(const Inst* inst) { return inst->op() == spv::OpReturn || inst->op() == spv::OpReturnValue; }

// In structured code only a break may leave a construct, so the returns then need a switch to break from.
bool ReturnsEarlyFromConstruct(const Function* function) {
  bool has_merges = false;
  bool returns_early = false;
  for (const Block* block : function->blocks()) {
    has_merges |= block->merge() != nullptr;
    returns_early |= IsReturn(block->terminator()) && block != function->last_block();
  }
  return has_merges && returns_early;
}

bool CanInline(const Inst* call) {
  const Function* callee = Callee(call);
  const auto is_plain = [](const Inst* parameter) {
    return parameter->zombie().empty() && !IsCopiedByCallee(parameter);
  };
  return callee->entry() && callee != call->function() && callee->zombie().empty() && call->zombie().empty() &&
         std::ranges::all_of(callee->parameters(), is_plain);
}

}  // namespace

std::vector<Inst*> Inliner::InlineAmong(std::span<Inst* const> calls, const std::function<bool(const Inst*)>& choose) {
  std::vector<Inst*> staying;
  // Last first, since splitting a block moves its rest.
  for (std::vector<Inst*> waiting(calls.begin(), calls.end()); !waiting.empty();) {
    Inst* call = waiting.back();
    waiting.pop_back();
    if (copied_ < budget_ && choose(call) && CanInline(call)) {
      Inline(call, waiting);
    } else {
      staying.push_back(call);
    }
  }
  return staying;
}

void Inliner::Inline(Inst* call, std::vector<Inst*>& new_calls) {
  ++copied_;
  unbound_.clear();
  located_.clear();
  locations_.clear();
  b_.Before(call);
  BindParameters(call);
  const Block* entry = Callee(call)->entry();
  Inst* result = IsReturn(entry->terminator()) ? CopyStraightLine(call) : CopyBlocks(call);
  for (Inst* copy : unbound_) {
    for (Operand& operand : copy->operands()) {
      if (operand.is_id()) operand = Copied(operand.id());
    }
    if (copy->op() == spv::OpFunctionCall) new_calls.push_back(copy);
  }
  if (HasDebugValues(module_)) located_.insert(located_.end(), unbound_.begin(), unbound_.end());
  CopyDebugValues(module_, located_, [&](Inst* value) { return copies_.Get(value); }, call->location());
  if (!result) return call->Erase();
  if (call->Has(spv::DecorationNonUniform) && result->parent()) module_.Decorate(result, spv::DecorationNonUniform);
  call->ReplaceWith(result);
}

void Inliner::BindParameters(const Inst* call) {
  uint32_t position = 1;
  for (const Inst* parameter : Callee(call)->parameters()) {
    Inst* argument = call->arg(position++);
    // A call may pass a pointer at another type, or a struct with another layout.
    if (argument->type() != parameter->type()) argument = b_.Reshape(parameter->type(), argument);
    if (parameter->Has(spv::DecorationNonUniform) && argument->parent()) {
      module_.Decorate(argument, spv::DecorationNonUniform);
    }
    copies_[parameter] = argument;
  }
}

Inst* Inliner::CopyStraightLine(const Inst* call) {
  const Block* entry = Callee(call)->entry();
  const Inst* exit = entry->terminator();
  for (const Inst* inst = entry->first(); inst != exit; inst = inst->next()) CopyInst(inst, call);
  return exit->size() != 0 ? Copied(SourceOf(exit)) : nullptr;
}

Inst* Inliner::CopyBlocks(Inst* call) {
  const Function* callee = Callee(call);
  Block* rest = b_.Split();
  for (const Block* block : callee->blocks()) {
    copies_[block] = module_.NewBlock();
    rest->function()->Insert(copies_[block], rest);
  }
  if (ReturnsEarlyFromConstruct(callee)) {
    b_.Emit(spv::OpSelectionMerge, nullptr, {rest, Lit(0)});
    b_.Emit(spv::OpSwitch, nullptr, {module_.U32(0), copies_[callee->entry()]});
  } else {
    b_.Emit(spv::OpBranch, nullptr, {copies_[callee->entry()]});
  }
  std::vector<Operand> results;
  for (const Block* block : callee->blocks()) {
    b_.AtEnd(AsBlock(copies_[block]));
    for (const Inst* inst : block->insts()) {
      if (!IsReturn(inst)) {
        CopyInst(inst, call);
        continue;
      }
      b_.set_location(InlinedAt(inst->location(), call));
      located_.push_back(b_.Emit(spv::OpBranch, nullptr, {rest}));
      if (inst->size() != 0) results.insert(results.end(), {SourceOf(inst), block});
    }
  }
  if (IsVoid(call->type())) return nullptr;
  if (results.size() <= 2) return results.empty() ? module_.Undef(call->type()) : Copied(results[0].id());
  return unbound_.emplace_back(b_.Before(call).Emit(spv::OpPhi, call->type(), results));
}

void Inliner::CopyInst(const Inst* original, const Inst* call) {
  ++copied_;
  b_.set_location(InlinedAt(original->location(), call));
  const bool is_variable = original->op() == spv::OpVariable;
  Inst* copy = is_variable ? b_.Local(Pointee(original->type()))
                           : unbound_.emplace_back(b_.Emit(original->op(), original->type(), original->operands()));
  copy->set_attributes(original->attributes());
  copies_[original] = copy;
  if (!is_variable) return;
  copy->set_type(original->type());
  if (!VariableOp(original).initializer()) return;
  // The call may be in a loop, and each run starts afresh.
  module_.Undecorate(copy, spv::DecorationNonWritable);
  located_.push_back(b_.Store(copy, VariableOp(original).initializer()));
}

LocationId Inliner::InlinedAt(LocationId location, const Inst* call) {
  if (location == 0) return call->location();
  // Code that was itself inlined has a chain of frames, of which the outermost gains this one.
  std::vector<LocationId> chain;
  for (LocationId id = location; !locations_.contains(id); id = module_.location(id).call_site) {
    chain.push_back(id);
    if (!module_.location(id).inlined_function) break;
  }
  for (; !chain.empty(); chain.pop_back()) {
    Location place = module_.location(chain.back());
    place.call_site = place.inlined_function ? locations_.at(place.call_site) : call->location();
    if (!place.inlined_function) place.inlined_function = module_.String(DisplayName(Callee(call)));
    locations_[chain.back()] = module_.AddLocation(place);
  }
  return locations_.at(location);
}

}  // namespace spvlegal
