#include "core/analysis/direct_pointers.h"

#include <utility>

#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

bool IsReadOnly(const Inst* variable) {
  switch (StorageOf(variable)) {
    case spv::StorageClassInput:
    case spv::StorageClassPushConstant:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassShaderRecordBufferKHR: return true;
    case spv::StorageClassUniform: {
      const Inst* type = InnermostElement(Pointee(variable->type()));
      return !type->Has(spv::DecorationBufferBlock);
    }
    default: return false;
  }
}

DirectPointers::DirectPointers(const Module& module, const std::function<bool(const Inst*)>& may_be_direct)
    : nodes_(module.inst_count()) {
  for (const Inst* variable : module.variables) AddNode(variable, may_be_direct(variable));
  for (const Function* function : module.functions) {
    for (const Inst* parameter : function->parameters()) {
      if (IsReference(parameter->type())) AddNode(parameter, IsPointer(parameter->type()));
    }
    if (!function->entry()) continue;
    for (const Inst* inst = function->entry()->first(); Is(inst, spv::OpVariable); inst = inst->next()) {
      AddNode(inst, may_be_direct(inst));
    }
  }
  last_call_.resize(families_.size());

  std::vector<const Inst*> phis;
  module.ForEachInst([&](const Inst* inst) {
    if (inst->op() != spv::OpPhi) return Visit(inst);
    if (IsReference(inst->type())) phis.push_back(inst);
  });
  for (const Inst* phi : phis) Escape(phi);

  for (uint32_t node = 1; node < families_.size(); ++node) {
    families_[node].leader = Find(node);
    families_[families_[node].leader].written_by_callee |= families_[node].written_by_callee;
    all_direct_ &= families_[node].leader != 0;
  }
}

void DirectPointers::AddNode(const Inst* origin, bool may_be_direct) {
  nodes_[origin] = family_count();
  families_.push_back({may_be_direct ? family_count() : 0, origin});
}

uint32_t DirectPointers::Find(uint32_t node) {
  while (families_[node].leader != node) node = families_[node].leader = families_[families_[node].leader].leader;
  return node;
}

void DirectPointers::Unite(uint32_t a, uint32_t b) {
  a = Find(a);
  b = Find(b);
  families_[std::max(a, b)].leader = std::min(a, b);
}

spv::StorageClass DirectPointers::StorageOfNode(uint32_t node) const {
  const Inst* origin = families_[node].origin;
  if (origin && IsHeapPointer(origin->op())) return StorageOf(origin->type());
  return Is(origin, spv::OpVariable) ? StorageOf(origin) : spv::StorageClassFunction;
}

void DirectPointers::Escape(const Inst* inst) {
  all_direct_ &= !IsReference(inst->type());
  for (const Operand& operand : inst->operands()) {
    if (!operand.is_id() || !IsReference(operand.id()->type())) continue;
    all_direct_ = false;
    Unite(nodes_.Get(operand.id()), 0);
  }
}

void DirectPointers::Visit(const Inst* inst) {
  switch (inst->op()) {
    case spv::OpVariable: return;
    case spv::OpImageTexelPointer:
      if (IsHandle(ImageOp(inst).image()->type())) return Escape(inst);
      [[fallthrough]];
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpImage:
      nodes_[inst] = nodes_.Get(SourceOf(inst));
      all_direct_ &= nodes_.Get(inst) != 0 || !IsReference(inst->type());
      return;
    case spv::OpSampledImage:
      nodes_[inst] = nodes_.Get(SampledImageOp(inst).image());
      return Unite(nodes_.Get(inst), nodes_.Get(SampledImageOp(inst).sampler()));
    case spv::OpLoad: return VisitAccess(inst, inst->type());
    case spv::OpStore: return VisitAccess(inst, StoreOp(inst).value()->type());
    case spv::OpFunctionCall: return VisitCall(inst);
    case spv::OpBitcast:
    case spv::OpCopyObject:
    case spv::OpSelect:
    case spv::OpReturnValue:
    case spv::OpCompositeConstruct:
    case spv::OpCompositeInsert:
    case spv::OpCompositeExtract:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff:
    case spv::OpIEqual:
    case spv::OpINotEqual:
    case spv::OpGenericCastToPtrExplicit:
    case spv::OpGenericPtrMemSemantics: return Escape(inst);
    default: return VisitOther(inst);
  }
}

void DirectPointers::VisitAccess(const Inst* inst, const Inst* value_type) {
  const Inst* pointer = AccessedPointer(inst);
  const uint32_t node = nodes_.Get(pointer);
  if (node == 0 && !IsLogicalPointer(pointer->type()) && !IsReference(value_type)) return;
  if (node == 0 || Pointee(pointer->type()) != value_type) Unite(node, 0);
  all_direct_ &= node != 0;
  if (inst->op() == spv::OpStore) {
    if (IsReference(value_type)) Unite(nodes_.Get(StoreOp(inst).value()), 0);
    NoteWrite(node);
  } else if (IsHandle(value_type) && StorageOfNode(node) == spv::StorageClassUniformConstant) {
    nodes_[inst] = node;
  }
}

void DirectPointers::NoteWrite(uint32_t node) {
  const Inst* origin = families_[node].origin;
  if (Is(origin, spv::OpFunctionParameter)) families_[node].written_by_callee = true;
  if (Is(origin, spv::OpVariable) && IsReadOnly(origin)) Unite(node, 0);
}

void DirectPointers::VisitCall(const Inst* call) {
  all_direct_ &= !IsReference(call->type());
  uint32_t position = 1;
  for (const Inst* parameter : Callee(call)->parameters()) {
    const Inst* argument = call->arg(position++);
    if (nodes_.Get(parameter) == 0) continue;
    const uint32_t node = nodes_.Get(argument);
    Unite(node, nodes_.Get(parameter));
    const bool is_whole_local = families_[node].origin == argument && IsPointer(parameter->type()) &&
                                StorageOfNode(node) == spv::StorageClassFunction &&
                                Pointee(argument->type()) == Pointee(parameter->type());
    if (!is_whole_local || std::exchange(last_call_[node], call) == call) Unite(node, 0);
  }
}

// Atomics, and instructions that take a pointer or a handle for reasons of their own.
void DirectPointers::VisitOther(const Inst* inst) {
  for (const Operand& operand : inst->operands()) {
    if (!operand.is_id() || !IsReference(operand.id()->type())) continue;
    const uint32_t node = nodes_.Get(operand.id());
    all_direct_ &= node != 0;
    if (!IsPointer(operand.id()->type()) || operand.id()->op() == spv::OpImageTexelPointer) continue;
    families_[node].written_by_callee |= Is(families_[node].origin, spv::OpFunctionParameter);
    if (!IsAtomic(inst->op())) continue;
    NoteWrite(node);
    const spv::StorageClass storage = StorageOfNode(node);
    const Inst* value_type = inst->op() == spv::OpAtomicStore ? AtomicOp(inst).value()->type() : inst->type();
    if (storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate ||
        value_type != Pointee(operand.id()->type())) {
      Unite(node, 0);
    }
  }
  // A handle made from nothing that we know, such as an acceleration structure from an address, is left alone.
  if (IsReference(inst->type()) && inst->op() != spv::OpUndef) {
    AddNode(inst, true);
    last_call_.push_back(nullptr);
  }
}

}  // namespace spvlegal
