#include "passes/integers/retyper.h"

#include <algorithm>

#include "core/analysis/cfg.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"

namespace spvlegal {

Inst* Gather(Builder& builder, Inst* type, std::span<Inst* const> parts) {
  Inst* whole = !parts.empty() && Is(parts[0], spv::OpCompositeExtract) ? ExtractOp(parts[0]).composite() : nullptr;
  for (uint32_t i = 0; whole && i < parts.size(); ++i) {
    const Inst* part = parts[i];
    if (!Is(part, spv::OpCompositeExtract) || ExtractOp(part).indices().size() != 1 ||
        ExtractOp(part).composite() != whole || ExtractOp(part).first_index() != i) {
      whole = nullptr;
    }
  }
  if (whole && whole->type() == type) return whole;
  return builder.Construct(type, std::vector<Operand>(parts.begin(), parts.end()));
}

std::vector<Block*> BlocksInOrder(const Function& function) {
  if (!function.entry()) return {};
  std::vector<Block*> blocks = Cfg(function).blocks;
  for (Block* block : function.blocks()) {
    if (block->number() == kNoNode) blocks.push_back(block);
  }
  return blocks;
}

bool Retyper::Run() {
  // Routines that the lowering adds are in the new form already.
  const std::vector<Function*> functions = module_.functions;
  old_count_ = module_.inst_count();
  MapGlobals();
  RewriteVariables();
  for (Function* function : functions) RewriteFunction(function);
  for (Inst* old : replaced_) old->ReplaceWith(mapped_.Get(old));
  for (EntryPoint& entry : module_.entry_points) {
    for (Inst*& variable : entry.interface) variable = variable->Current();
  }
  return changed_;
}

Inst* Retyper::Get(Inst* value) const {
  if (Inst* mapped = mapped_.Get(value)) return mapped->Current();
  // Only code that cannot run uses a value before its definition.
  return value->op() != spv::OpFunction && Changes(value->type()) ? module_.Undef(NewType(value->type())) : value;
}

Values Retyper::LanesOf(Inst* value) {
  if (!IsVector(value->type())) return {Get(value)};
  Values lanes(Lanes(value->type()));
  for (uint32_t i = 0; i < lanes.size(); ++i) lanes[i] = builder_.Extract(Get(value), i);
  return lanes;
}

Inst* Retyper::FromLanes(Inst* type, std::span<Inst* const> lanes) {
  return IsVector(type) ? Gather(builder_, NewType(type), lanes) : lanes[0];
}

void Retyper::RewriteFunction(Function* function) {
  const auto changes = [&](const Inst* parameter) { return Changes(parameter->type()); };
  ReplaceParameters(module_, function, changes, [&](Inst* old, uint32_t /*index*/, NewParameters& parameters) {
    Inst* parameter = parameters.Add(NewType(old->type()));
    parameter->set_attributes(old->attributes());
    Finish(old, parameter);
  });
  changed_ |= Changes(function->type());
  function->set_type(NewType(function->type()));

  for (const Block* block : BlocksInOrder(*function)) {
    after_phis_ = block->first_code();
    for (Inst* inst : block->insts()) {
      if (inst->index() < old_count_ && (IsAffected(inst) || Wants(inst))) Visit(inst);
    }
  }
  for (const SplitPhi& phi : phis_) FinishPhi(phi);
  phis_.clear();
}

bool Retyper::IsAffected(const Inst* inst) const {
  // It may fold, so that the other parts of what was just put together can die.
  if (inst->op() == spv::OpCompositeExtract && ExtractOp(inst).composite()->index() >= old_count_) return true;
  if (inst->op() == spv::OpCopyMemory && Changes(Pointee(CopyOp(inst).target()->type()))) return true;
  return Changes(inst->type()) || std::ranges::any_of(inst->operands(), [&](Operand operand) {
           return operand.is_id() && (mapped_.Get(operand.id()) || Changes(operand.id()->type()));
         });
}

void Retyper::Visit(Inst* inst) {
  changed_ = true;
  builder_.Before(IsTerminator(inst->op()) && inst->block()->merge() ? inst->block()->merge() : inst);
  const bool refused = RefuseObstacles(inst);
  Inst* value = refused ? nullptr : Rewrite(inst);
  if (!value && !refused) {
    Inst* leaf = ChangedLeaf(inst->type());
    for (const Operand& operand : inst->operands()) {
      if (!leaf && operand.is_id()) leaf = ChangedLeaf(operand.id()->type());
    }
    Refuse(inst, std::string(grammar::OpName(inst->op())), leaf ? leaf : inst->type());
  }
  if (!value) value = inst->type() && !IsVoid(inst->type()) ? module_.Undef(NewType(inst->type())) : inst;
  if (value != inst) Finish(inst, value);
}

void Retyper::Finish(Inst* old, Inst* value) {
  changed_ = true;
  if (!Changes(old->type())) return builder_.Replace(old, value);
  if (old->attributes() && value->block() && value->index() > old->index()) {
    if (value->name().empty() && !old->name().empty()) module_.SetName(value, old->name());
    if (old->Has(spv::DecorationNonUniform)) module_.Decorate(value, spv::DecorationNonUniform);
  }
  mapped_[old] = value;
  replaced_.push_back(old);
}

Inst* Retyper::Rewrite(Inst* inst) {
  switch (inst->op()) {
    case spv::OpVariable:
    case spv::OpFunctionCall:
    case spv::OpArrayLength:
    case spv::OpReturnValue: return Clone(inst);
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
      return IsLogicalPointer(inst->type()) ? Clone(inst, ChainOp::kFirstIndex) : Lower(inst);
    case spv::OpLoad:
    case spv::OpStore:
    case spv::OpCopyMemory: return RewriteAccess(inst);
    case spv::OpUndef: return module_.Undef(NewType(inst->type()));
    case spv::OpCopyObject: return inst->attributes() ? Clone(inst) : Get(SourceOf(inst));
    case spv::OpExpectKHR: return Get(SourceOf(inst));
    case spv::OpCopyLogical:
      return Get(SourceOf(inst))->type() == NewType(inst->type()) ? Get(SourceOf(inst)) : Clone(inst);
    case spv::OpPhi:
      if (!Changes(inst->type())) return Clone(inst);
      phis_.push_back({inst, {}});
      return StartPhi(inst, inst->type());
    case spv::OpSelect: return IsScalar(ScalarOf(inst->type())) ? Lower(inst) : Clone(inst);
    case spv::OpCompositeExtract:
    case spv::OpCompositeInsert:
    case spv::OpCompositeConstruct: return RewriteComposite(inst);
    case spv::OpCompositeConstructReplicateEXT:
      if (!IsVector(inst->type())) return IsComposite(inst->type()) ? Clone(inst) : Lower(inst);
      return FromLanes(inst->type(), Values(Lanes(inst->type()), Get(SourceOf(inst))));
    case spv::OpVectorShuffle:
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic: return RewriteLaneMove(inst);
    default: break;
  }
  // A specialization constant can have a new form though its type stays.
  const bool keeps_types = !Changes(inst->type()) && std::ranges::none_of(inst->operands(), [&](Operand operand) {
    return operand.is_id() && Changes(operand.id()->type());
  });
  return keeps_types && !Wants(inst) ? Clone(inst) : Lower(inst);
}

Inst* Retyper::Clone(Inst* inst, uint32_t first_index) {
  std::vector<Operand> operands(inst->operands().begin(), inst->operands().end());
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_id()) operands[i] = i < first_index ? Get(operands[i].id()) : Index(operands[i].id());
  }
  if (!Changes(inst->type()) && !in_constant_) {
    module_.Rewrite(inst, inst->op(), operands);
    return inst;
  }
  Inst* copy = builder_.Emit(inst->op(), NewType(inst->type()), operands);
  copy->set_attributes(inst->attributes());
  return copy;
}

Inst* Retyper::RewriteComposite(Inst* inst) {
  if (inst->op() == spv::OpCompositeExtract) {
    Inst* value = Get(ExtractOp(inst).composite());
    for (const Operand& index : ExtractOp(inst).indices()) value = builder_.Extract(value, index.literal());
    return value;
  }
  if (!IsVector(inst->type())) return Clone(inst);
  Values lanes;
  if (inst->op() == spv::OpCompositeInsert) {
    lanes = LanesOf(InsertOp(inst).composite());
    lanes.at(InsertOp(inst).first_index()) = Get(InsertOp(inst).part());
  } else {
    for (const Operand& part : inst->operands()) std::ranges::copy(LanesOf(part.id()), std::back_inserter(lanes));
  }
  return FromLanes(inst->type(), lanes);
}

Inst* Retyper::RewriteLaneMove(Inst* inst) {
  if (inst->op() == spv::OpVectorShuffle) {
    const uint32_t first_count = Lanes(ShuffleOp(inst).first()->type());
    Values lanes;
    for (const Operand& chosen : ShuffleOp(inst).lanes()) {
      const uint32_t lane = chosen.literal();
      if (lane == UINT32_MAX) {
        lanes.push_back(module_.Undef(NewType(ScalarOf(inst->type()))));
      } else {
        const bool is_first = lane < first_count;
        Inst* source = is_first ? ShuffleOp(inst).first() : ShuffleOp(inst).second();
        lanes.push_back(builder_.Extract(Get(source), is_first ? lane : lane - first_count));
      }
    }
    return FromLanes(inst->type(), lanes);
  }
  const uint32_t position = inst->size() - 1;
  if (IsVector(NewType(SourceOf(inst)->type()))) return Clone(inst, position);

  // Arrays take no run-time index outside memory.
  Inst* index = builder_.ResizeInt(module_.U32Type(), Index(inst->arg(position)));
  const auto choose = [&](uint32_t lane, Inst* if_chosen, Inst* otherwise) {
    Inst* chosen = builder_.Compare(spv::OpIEqual, index, module_.U32(lane));
    if (!IsComposite(otherwise->type())) return builder_.Select(chosen, if_chosen, otherwise);
    Values limbs(PartCount(otherwise->type()).value_or(0));
    for (uint32_t i = 0; i < limbs.size(); ++i) {
      Inst* limb = builder_.Extract(if_chosen, i);
      limbs[i] = builder_.Select(chosen, limb, builder_.Extract(otherwise, i));
    }
    return Gather(builder_, otherwise->type(), limbs);
  };
  Values lanes = LanesOf(SourceOf(inst));
  if (inst->op() == spv::OpVectorInsertDynamic) {
    for (uint32_t i = 0; i < lanes.size(); ++i) lanes[i] = choose(i, Get(DynamicInsertOp(inst).part()), lanes[i]);
    return FromLanes(inst->type(), lanes);
  }
  Inst* value = lanes[0];
  for (uint32_t i = 1; i < lanes.size(); ++i) value = choose(i, lanes[i], value);
  return value;
}

// A scalar or vector that became a composite gets a phi for each part, so that unused parts can die.
Inst* Retyper::StartPhi(Inst* old, Inst* type) {
  Inst* new_type = NewType(type);
  const bool splits = IsVector(type) ? IsArray(new_type) : IsScalar(type) && IsComposite(new_type);
  if (!splits) {
    Inst* phi = builder_.Before(old).Emit(spv::OpPhi, new_type, old->operands());
    for (const PhiOp::Incoming incoming : PhiOp(phi).incoming())
      phi->set_operand(incoming.position, module_.Undef(new_type));
    return phis_.back().parts.emplace_back(phi);
  }
  Values parts(PartCount(new_type).value_or(0));
  for (Inst*& part : parts) part = StartPhi(old, IsVector(type) ? ScalarOf(type) : PartType(new_type, 0));
  return Gather(builder_.Before(after_phis_), new_type, parts);
}

void Retyper::AppendPhiParts(Inst* type, Inst* value, Values& parts) {
  const bool splits = IsVector(type) ? IsArray(value->type()) : IsScalar(type) && IsComposite(value->type());
  if (!splits) return parts.push_back(value);
  for (uint32_t i = 0; i < PartCount(value->type()); ++i) {
    AppendPhiParts(IsVector(type) ? ScalarOf(type) : PartType(value->type(), 0), builder_.Extract(value, i), parts);
  }
}

void Retyper::FinishPhi(const SplitPhi& phi) {
  Values incoming;
  for (const PhiOp::Incoming entry : PhiOp(phi.old).incoming()) {
    incoming.clear();
    builder_.BeforeExit(entry.block);
    AppendPhiParts(phi.old->type(), Get(entry.value), incoming);
    for (size_t part = 0; part < incoming.size(); ++part) phi.parts[part]->set_operand(entry.position, incoming[part]);
  }
}

}  // namespace spvlegal
