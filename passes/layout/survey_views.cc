#include "passes/layout/survey_views.h"

#include <algorithm>

#include "core/analysis/direct_pointers.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/chain_steps.h"

namespace spvlegal {
namespace {

// Constant steps past this count as indices, so that offsets cannot overflow.
constexpr int64_t kFarthestStep = int64_t{1} << 31;

// Where a pointer leads.
struct Place {
  NodeId node = 0;
  PlacementId overlay = 0;  // That it was reached through, in this function.
  int64_t offset = 0;
  int64_t from = 0;
  bool is_known = false;
  bool is_declared = true;  // No cast or step since the node.
  bool is_indexed = false;
  bool is_stepped = false;   // By elements, so it may be one past an end.
  bool is_variable = false;  // The node is a whole variable.
  bool is_private = false;   // Neither the host nor another type sees the object.
};

// What the host may do with a variable's bytes after or before the shader has them.
uint8_t HostAccess(const Inst* variable) {
  switch (StorageOf(variable)) {
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassUniform:
    case spv::StorageClassPushConstant:
    case spv::StorageClassShaderRecordBufferKHR: return IsReadOnly(variable) ? kReads : kReads | kWrites;
    default: return 0;
  }
}

class Surveyor {
 public:
  Surveyor(const Module& module, Layout& layout) : module_(module), layout_(layout) {}

  ViewGraph Run() {
    for (Inst* type : module_.interned()) {
      if (IsAggregate(type) && (layout_.Size(type) != 0 || has_open_length_(type))) AddType(type);
    }
    for (const Inst* type : module_.interned()) {
      if (IsDeviceAddress(type) && NodeOf(Pointee(type))) At(NodeOf(Pointee(type))).host_access = kReads | kWrites;
    }
    graph_.stored = graph_.NewNode();
    host_memory_ = graph_.NewNode();
    At(host_memory_).host_access = kReads | kWrites;
    module_.ForEachInst([this](Inst* inst) { Visit(inst); });
    // A phi may name a value that is defined further down.
    for (Inst* phi : phis_) {
      for (const PhiOp::Incoming from : PhiOp(phi).incoming()) Flow(from.value, phi, phi);
    }
    for (Inst* conversion : makes_pointers_ ? to_integers_ : std::vector<Inst*>()) {
      Escape(PlaceOf(SourceOf(conversion)), graph_.stored, nullptr, conversion);
    }
    return std::move(graph_);
  }

 private:
  Node& At(NodeId id) { return graph_.nodes[id]; }
  NodeId NodeOf(const Inst* type) const { return graph_.ids.Get(type); }
  int64_t SizeOf(Inst* type) { return static_cast<int64_t>(layout_.Size(type)); }

  void AddType(Inst* type) {
    const NodeId id = graph_.ids[type] = graph_.NewNode(type);
    if (IsArray(type)) {
      if (NodeOf(ElementType(type))) graph_.AddPlacement({Placement::kElement, id, NodeOf(ElementType(type))});
      return;
    }
    for (uint32_t i = 0; i < type->size(); ++i) {
      const auto offset = static_cast<int64_t>(layout_.PartOffset({type}, i));
      const NodeId member = NodeOf(type->arg(i));
      if (member) graph_.AddPlacement({Placement::kMember, id, member, offset});
      if (member || SizeOf(type->arg(i)) != 0) At(id).members.emplace_back(offset, i);
    }
    std::ranges::sort(At(id).members);
  }

  Place PlaceOf(const Inst* pointer) {
    if (const Place known = places_.Get(pointer); known.is_known) return known;
    Place place = {.node = NodeOf(Pointee(pointer->type())), .is_known = true};
    if (pointer->op() == spv::OpVariable) {
      const uint8_t host_access = HostAccess(pointer);
      place.is_variable = place.node != 0;
      place.is_private = host_access == 0;
      if (place.node == 0 && host_access != 0) place.node = host_memory_;
      At(place.node).is_variable = true;
      At(place.node).host_access |= host_access;
    } else if (place.node == 0 && IsDeviceAddress(pointer->type())) {
      place.node = host_memory_;
    } else if (place.node == 0 && !IsConstant(pointer)) {
      const spv::Op op = pointer->op();
      const bool has_cell = op == spv::OpFunctionParameter || op == spv::OpPhi || op == spv::OpSelect;
      place.node = has_cell                    ? graph_.CellOf(pointer)
                   : op == spv::OpFunctionCall ? graph_.CellOf(Callee(pointer))
                                               : graph_.stored;
    }
    return place;
  }

  void Visit(Inst* inst) {
    switch (inst->op()) {
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpInBoundsPtrAccessChain: return Define(inst, Walk(inst));
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpConvertPtrToU:
      case spv::OpConvertUToPtr:
      case spv::OpPtrCastToGeneric:
      case spv::OpGenericCastToPtr:
      case spv::OpGenericCastToPtrExplicit: return VisitCast(inst);
      case spv::OpLoad: return Access(AccessedPointer(inst), inst->type(), kReads, inst);
      case spv::OpStore:
        if (IsPointer(AccessedType(inst))) Keep(StoreOp(inst).value(), inst);
        return Access(AccessedPointer(inst), AccessedType(inst), kWrites, inst);
      case spv::OpCopyMemory:
      case spv::OpCopyMemorySized: return VisitCopy(inst);
      case spv::OpFunctionCall:
        for (uint32_t i = 0; i < CallOp(inst).arguments().size(); ++i) {
          Flow(CallOp(inst).argument(i), Callee(inst)->parameters()[i], inst);
        }
        return;
      case spv::OpReturnValue: return Flow(SourceOf(inst), inst->function(), inst);
      case spv::OpSelect:
        Flow(SelectOp(inst).if_true(), inst, inst);
        return Flow(SelectOp(inst).if_false(), inst, inst);
      case spv::OpPhi:
        if (IsPointer(inst->type())) phis_.push_back(inst);
        return;
      case spv::OpPtrDiff:
        if (IsPointer(BinaryOp(inst).left()->type())) NoteStep(inst);
        return;
      case spv::OpArrayLength:
      case spv::OpPtrEqual:
      case spv::OpPtrNotEqual:
      case spv::OpVariable: return;
      default: return VisitOther(inst);
    }
  }

  void VisitOther(Inst* inst) {
    const bool builds = inst->op() == spv::OpCompositeConstruct || inst->op() == spv::OpCompositeInsert;
    for (const Operand& operand : inst->operands()) {
      if (!operand.is_id() || !IsPointer(operand.id()->type())) continue;
      Inst* type = Pointee(operand.id()->type());
      if (builds) {
        Keep(operand.id(), inst);
      } else if (!IsAggregate(type)) {
        Access(operand.id(), type, kReads | kWrites, inst);
      }
    }
  }

  void Define(const Inst* pointer, const Place& place) { places_[pointer] = place; }

  void VisitCast(Inst* cast) {
    const Inst* source = SourceOf(cast);
    if (!IsPointer(cast->type())) {
      if (IsLogicalPointer(source->type())) to_integers_.push_back(cast);
    } else if (IsPointer(source->type())) {
      const bool keeps_type = Pointee(source->type()) == Pointee(cast->type());
      Define(cast, keeps_type ? PlaceOf(source) : Cast(PlaceOf(source), Pointee(cast->type()), cast));
    } else if (IsLogicalPointer(cast->type()) && !IsConstant(source)) {
      makes_pointers_ = true;
      if (NodeOf(Pointee(cast->type()))) return;
      Define(cast, {.node = graph_.stored, .is_known = true, .is_declared = false, .is_indexed = true});
    }
  }

  // Whether the type has a part of type `part` that starts at `offset`.
  bool Declares(NodeId id, int64_t offset, const Inst* part) {
    while (id != 0 && At(id).type && offset >= 0) {
      Inst* type = At(id).type;
      if (offset == 0 && type == part) return true;
      if (IsArray(type)) {
        const auto stride = static_cast<int64_t>(layout_.Stride({type}));
        if (stride == 0 || (!IsOpenArray(type) && offset >= SizeOf(type))) return false;
        offset %= stride;
        id = NodeOf(ElementType(type));
        continue;
      }
      const auto next = std::ranges::upper_bound(At(id).members, std::pair(offset, UINT32_MAX));
      if (next == At(id).members.begin()) return false;
      offset -= std::prev(next)->first;
      id = NodeOf(type->arg(std::prev(next)->second));
    }
    return false;
  }

  Place Cast(Place place, Inst* pointee, const Inst* where) {
    const NodeId guest = NodeOf(pointee);
    if (guest == 0) {
      place.is_declared = false;
      return place;
    }
    if (guest == place.node && place.offset == 0 && !place.is_indexed) return place;
    Place view = {.node = guest, .overlay = place.overlay, .is_known = true, .is_private = place.is_private};
    const Inst* host = At(place.node).type;
    const bool is_slice = IsRuntimeArray(pointee) && Declares(place.node, place.offset, ElementType(pointee));
    if (is_slice || Declares(place.node, place.offset, pointee)) return view;
    view.is_private &= host && MayEndInDiscriminant(module_, layout_, At(place.node).type);
    view.overlay = Overlay(place, guest, where);
    // Two arrays that are in step lay their elements over each other.
    if (IsArray(host) && IsArray(pointee) && place.offset == 0 && NodeOf(ElementType(host)) &&
        NodeOf(ElementType(pointee)) && layout_.Stride({At(place.node).type}) == layout_.Stride({pointee})) {
      graph_.AddPlacement(
          {Placement::kOverlay, NodeOf(ElementType(host)), NodeOf(ElementType(pointee)), 0, 0, Proof::kViewed});
    }
    return view;
  }

  PlacementId Overlay(const Place& place, NodeId guest, const Inst* where) {
    const Proof proof = place.is_variable ? Proof::kFirm : Proof::kViewed;
    return graph_.AddPlacement({.host = place.node,
                                .guest = guest,
                                .offset = place.offset,
                                .from = place.from,
                                .proof = proof,
                                .access = 0,
                                .is_indexed = place.is_indexed,
                                .outer = place.overlay,
                                .where = where});
  }

  // `step` is an OpPtrAccessChain or an OpPtrDiff.
  void NoteStep(const Inst* step) {
    const Inst* type = SourceOf(step)->type();
    Node& node = At(NodeOf(Pointee(type)));
    node.is_stepped = true;
    if (const std::optional<uint32_t> stride = type->DecorationValue(spv::DecorationArrayStride)) {
      node.stride = node.stride == 0 ? *stride : std::min<int64_t>(node.stride, *stride);
    } else if (!node.unstated_step) {
      node.unstated_step = step;
    }
  }

  Place Step(Place place, const Inst* chain) {
    const Inst* type = ChainOp(chain).base()->type();
    const std::optional<int64_t> count = SignedConstant(ChainOp(chain).element());
    if (count == 0) return place;
    if (NodeOf(Pointee(type))) {
      NoteStep(chain);
      place.is_variable = false;
      return place;
    }
    const auto stride = static_cast<int64_t>(layout_.PointerStride(type));
    place.is_declared = false;
    place.is_stepped = stride > 1;
    place.from = place.offset;
    if (count && *count < kFarthestStep && *count > -kFarthestStep && stride < kFarthestStep &&
        std::abs(place.offset + *count * stride) < kFarthestStep) {
      place.offset += *count * stride;
    } else {
      place.is_indexed = true;
    }
    return place;
  }

  Place Walk(const Inst* chain) {
    Place place = PlaceOf(ChainOp(chain).base());
    ForEachStep(layout_, chain, [&](const ChainStep& step) {
      if (step.kind == ChainStep::kObjects) {
        place = Step(place, chain);
      } else if (const NodeId node = NodeOf(step.to.type)) {
        place = {.node = node, .overlay = place.overlay, .is_known = true, .is_private = place.is_private};
      } else if (ConstantBits(step.index).value_or(UINT64_MAX) < PartCount(step.from.type).value_or(0)) {
        place.offset += static_cast<int64_t>(std::min(step.ConstantBytes().value_or(0), Layout::kHuge));
      } else if (IsArray(step.from.type)) {
        place.is_indexed = true;
      } else if (!place.is_declared) {
        // Any lane of a vector.
        AddTouch(place, step.from.type, SizeOf(step.from.type), kReads | kWrites, chain);
      }
    });
    return place;
  }

  Touch& AddTouch(const Place& place, Inst* type, int64_t size, uint8_t access, const Inst* where) {
    const Proof proof = place.is_variable ? Proof::kFirm : Proof::kViewed;
    const Touch touch = {.start = place.offset,
                         .size = size,
                         .type = type,
                         .origin = place.offset,
                         .from = place.from,
                         .proof = proof,
                         .access = access,
                         .is_indexed = place.is_indexed,
                         .where = where};
    return graph_.touches.emplace_back(place.node, touch).second;
  }

  void Access(const Inst* pointer, Inst* type, uint8_t access, const Inst* where) {
    Place place = PlaceOf(pointer);
    if (type != Pointee(pointer->type())) place = Cast(place, type, where);
    graph_.NoteAccess(place.overlay, access);
    if (NodeOf(type) == 0) {
      if (!place.is_declared && SizeOf(type) != 0) AddTouch(place, type, SizeOf(type), access, where);
      return;
    }
    Node& node = At(NodeOf(type));
    if (!node.move) node.move = where;
    if (!place.is_private) node.shared_access |= access;
    if (access == kWrites && !node.store && !(place.is_variable && place.is_private)) node.store = where;
  }

  void VisitCopy(const Inst* copy) {
    Inst* type = Pointee(CopyOp(copy).target()->type());
    const bool is_sized = copy->op() == spv::OpCopyMemorySized;
    for (const uint32_t side : {CopyOp::kTarget, CopyOp::kSource}) {
      const uint8_t access = side == CopyOp::kTarget ? kWrites : kReads;
      if (!is_sized && !module_.semantics.has_c_memory) {
        Access(copy->arg(side), Pointee(copy->arg(side)->type()), access, copy);
        continue;
      }
      Place place = PlaceOf(copy->arg(side));
      graph_.NoteAccess(place.overlay, access);
      const uint64_t size =
          is_sized ? ConstantBits(CopyOp(copy).size()).value_or(UINT64_MAX) : layout_.PaddedSize({type});
      const bool is_bounded = size < kFarthestStep;
      place.is_indexed |= !is_bounded;
      if (size != 0)
        AddTouch(place, nullptr, is_bounded ? static_cast<int64_t>(size) : 1, access, copy).is_in_array = true;
    }
  }

  // The pointer goes where its accesses cannot be told from those of others.
  void Escape(const Place& place, NodeId cell, Inst* pointee, const Inst* where) {
    graph_.NoteAccess(place.overlay, kReads | kWrites);
    if (place.node == 0 || (place.node == cell && place.offset == 0 && !place.is_indexed)) return;
    Placement& placement = graph_.placements[Overlay(place, cell, where)];
    placement.access = kReads | kWrites;
    placement.stays_in_member = pointee && place.is_declared && IsStruct(At(place.node).type);
    // A walk has no constant offsets.
    placement.is_indexed |= !At(place.node).type && place.offset != 0;
    if (!pointee || place.is_declared || SizeOf(pointee) == 0) return;
    Touch& touch = AddTouch(place, pointee, SizeOf(pointee), kReads | kWrites, where);
    if (place.is_stepped || (IsInt(pointee) && touch.size == 1)) touch.proof = Proof::kPossible;
  }

  void Keep(const Inst* pointer, const Inst* where) {
    const Place place = PlaceOf(pointer);
    Inst* pointee = Pointee(pointer->type());
    if (NodeOf(pointee)) return graph_.NoteAccess(place.overlay, kReads | kWrites);
    Escape(place, graph_.stored, pointee, where);
  }

  // `target` is a parameter, a phi, a select, or a function for its result.
  void Flow(const Inst* value, const Inst* target, const Inst* where) {
    if (!IsPointer(value->type()) || !IsPointer(target->type()) || IsConstant(value)) return;
    Inst* pointee = Pointee(target->type());
    Place place = PlaceOf(value);
    if (pointee != Pointee(value->type())) place = Cast(place, pointee, where);
    if (NodeOf(pointee)) return graph_.NoteAccess(place.overlay, kReads | kWrites);
    Escape(place, graph_.CellOf(target), pointee, where);
  }

  const Module& module_;
  Layout& layout_;
  ViewGraph graph_;
  TypeContains has_open_length_{IsOpenArray};
  InstMap<Place> places_;
  NodeId host_memory_ = 0;
  std::vector<Inst*> phis_;
  std::vector<Inst*> to_integers_;
  bool makes_pointers_ = false;
};

}  // namespace

ViewGraph SurveyViews(const Module& module, Layout& layout) { return Surveyor(module, layout).Run(); }

}  // namespace spvlegal
