#include "passes/pointers/resolve/rewrite.h"

#include <algorithm>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"
#include "passes/pointers/analysis/address_flow.h"
#include "passes/pointers/resolve/dispatch.h"
#include "passes/pointers/resolve/operations.h"
#include "passes/pointers/resolve/representation.h"
#include "passes/pointers/resolve/slot_addresses.h"

namespace spvlegal {
namespace {

constexpr size_t kMaxParameters = 255;

// The types of what a function returns: one, or the members of a struct of references.
std::vector<Inst*> ResultTypes(Inst* type) {
  if (!IsStructOfReferences(type)) return {type};
  std::vector<Inst*> types;
  for (const Operand& member : type->operands()) types.push_back(member.id());
  return types;
}

bool HasReferences(const Inst* result_type) { return IsReference(result_type) || IsStructOfReferences(result_type); }

class Rewriter {
 public:
  Rewriter(PassContext& context, PointsTo& points_to)
      : context_(context),
        module_(context.module()),
        points_to_(points_to),
        b_(module_),
        space_(context, points_to, b_, accesses_),
        representation_(context, points_to.roots, space_, b_),
        dispatcher_(context, points_to, b_, accesses_) {}

  Accesses Run(std::span<Instance* const> instances) {
    // Calls need the old and the new signature of their callee, so these change last.
    std::vector<NewParameters> parameters;
    parameters.reserve(instances.size());
    for (const Instance* instance : instances) parameters.push_back(RewriteBody(*instance));
    for (size_t i = 0; i < instances.size(); ++i) {
      instances[i]->copy->set_type(NewResultType(*instances[i], instances[i]->copy->type()));
      parameters[i].Apply();
      if (parameters[i].size() > kMaxParameters) {
        context_.Error(Code::kLimit, instances[i]->copy,
                       "taken apart, the arguments are past SPIR-V's limit of 255 parameters");
      }
    }
    space_.Finish();
    dispatcher_.ReportUnsetResources();
    return std::move(accesses_);
  }

 private:
  struct OpenPhi {
    const Inst* old;
    std::vector<Inst*> parts;
  };
  // One member of a call's struct of references.
  struct Result {
    Pointer pointer;
    Inst* data;
  };

  const Fact& FactOf(const Inst* inst) const { return instance_->facts[points_to_.numbers.Get(inst)]; }

  Pointer PointerOf(Inst* value) {
    const uint32_t number = points_to_.numbers.Get(value);
    if (number == 0) return representation_.Known(points_to_.FactOf(*instance_, value));
    if (IsView(value)) context_.Error(Code::kUnsupported, value, "a texel pointer has to go straight to its atomic");
    return pointers_[number];
  }

  void Define(Inst* inst, const Pointer& pointer) {
    Pointer& defined = pointers_[points_to_.numbers.Get(inst)] = pointer;
    defined.fact.non_uniform = FactOf(inst).non_uniform;
    inst->Erase();
  }

  NewParameters RewriteBody(const Instance& instance) {
    instance_ = &instance;
    pointers_.assign(instance.facts.size(), {});
    NewParameters parameters(module_, instance.copy);
    std::vector<Inst*> added;
    for (Inst* old : instance.copy->parameters()) {
      if (!points_to_.IsIndirect(old)) {
        parameters.Keep(old);
        continue;
      }
      added.clear();
      representation_.AppendPartTypes(FactOf(old), added);
      for (Inst*& each : added) module_.SetName(each = parameters.Add(each), old->name());
      std::span<Inst* const> parts = added;
      Define(old, representation_.FromParts(FactOf(old), parts));
    }
    instance.copy->ForEachInst([&](Inst* inst) {
      if (points_to_.numbers.Get(inst) != 0) Rewrite(inst);
    });
    for (const OpenPhi& phi : open_phis_) ClosePhi(phi);
    open_phis_.clear();
    results_.clear();
    dispatcher_.Finish();
    slot_addresses_.Finish(instance.copy);
    return parameters;
  }

  void Rewrite(Inst* inst) {
    b_.Before(inst);
    const spv::Op op = inst->op();
    if (op == spv::OpFunctionCall) return RewriteCall(inst);
    if (op == spv::OpReturnValue) return RewriteReturn(inst);
    if (IsView(inst) || IsStructOfReferences(inst->type())) return inst->Erase();
    if (op == spv::OpCompositeExtract && ExtractOp(inst).composite()->op() == spv::OpFunctionCall &&
        IsStructOfReferences(ExtractOp(inst).composite()->type())) {
      return RewriteExtraction(inst);
    }
    if (IsReference(inst->type())) return RewriteDefinition(inst);
    const bool uses_pointer = std::ranges::any_of(
        inst->operands(), [&](Operand operand) { return operand.is_id() && points_to_.IsIndirect(operand.id()); });
    if (!uses_pointer) return;
    if (IsPointerOperation(op)) {
      const Pointer first = PointerOf(SourceOf(inst));
      if (inst->size() == 1 && IsInt(inst->type()) && op != spv::OpGenericPtrMemSemantics &&
          representation_.LacksRoomForSlot(first.fact)) {
        Inst* address = slot_addresses_.Add(representation_.AddressOf(first, nullptr), representation_.SlotOf(first));
        return b_.Replace(inst, b_.ResizeInt(inst->type(), address));
      }
      const Pointer second = inst->size() > 1 ? PointerOf(BinaryOp(inst).right()) : first;
      return b_.Replace(inst, LowerPointerOperation({context_, points_to_, representation_, b_}, inst, first, second));
    }
    if (op == spv::OpStore && IsReference(StoreOp(inst).value()->type())) {
      inst->set_operand(StoreOp::kValue, representation_.AddressOf(PointerOf(StoreOp(inst).value()), inst));
    }
    Dispatch(inst);
  }

  void Dispatch(Inst* user) {
    dispatcher_.Add(user, instance_->function, [this](Inst* value) { return PointerOf(value); });
  }

  void RewriteDefinition(Inst* inst) {
    const Fact& fact = FactOf(inst);
    switch (inst->op()) {
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpInBoundsPtrAccessChain: {
        const Pointer base = PointerOf(ChainOp(inst).base());
        const Inst* element = points_to_.roots.BufferElement(base.fact.roots);
        const ChainOffset& step = points_to_.chains.Read(inst, base.fact.path, element);
        return Define(
            inst, representation_.Advance(
                      base, inst, step, fact.may_be_integer && module_.pointer_bytes == 8 && MayLeaveItsObject(inst)));
      }
      case spv::OpImage:
        return Define(inst,
                      PointerOf(IsView(SourceOf(inst)) ? SampledImageOp(SourceOf(inst)).image() : SourceOf(inst)));
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpConvertUToPtr: return RewriteCast(inst);
      case spv::OpGenericCastToPtrExplicit:
        return Define(inst,
                      CastToStorage({context_, points_to_, representation_, b_}, inst, PointerOf(SourceOf(inst))));
      case spv::OpLoad: return RewriteLoad(inst);
      case spv::OpSelect: return RewriteSelect(inst);
      case spv::OpPhi: return OpenNewPhi(inst);
      default: return Define(inst, representation_.Known(fact));
    }
  }

  void RewriteCast(Inst* cast) {
    Inst* source = SourceOf(cast);
    if (!IsReference(source->type())) {
      if (representation_.LacksRoomForSlot(FactOf(cast))) RefuseAddressWithoutSlot(context_, cast);
      return Define(cast,
                    representation_.FromAddress(FactOf(cast), ToAddress(b_, representation_.address_type(), source)));
    }
    Pointer pointer = PointerOf(source);
    if (IsPointer(cast->type())) pointer.fact.path = points_to_.paths.Cast(pointer.fact.path, Pointee(cast->type()));
    Define(cast, pointer);
  }

  void RewriteLoad(Inst* load) {
    if (IsHandle(load->type()) && points_to_.IsIndirect(AccessedPointer(load))) {
      const Pointer place = PointerOf(AccessedPointer(load));
      // A handle that comes straight from its variable is that place.
      if (points_to_.roots.AreHandles(place.fact.roots)) return Define(load, place);
      const auto is_handle = [&](RootId root) { return points_to_.roots[root].is_handle; };
      if (std::ranges::any_of(points_to_.roots.Members(place.fact.roots), is_handle)) {
        return LoadDescriptorOrCopy(load, place);
      }
    }
    Inst* address = b_.Emit(spv::OpLoad, representation_.address_type(), load->operands());
    const Pointer pointer = representation_.FromAddress(FactOf(load), address);
    Define(load, pointer);
    if (points_to_.IsIndirect(AccessedPointer(address))) Dispatch(address);
  }

  // The copy is read in either case, so it gets an offset that is in range when the descriptor is meant.
  void LoadDescriptorOrCopy(Inst* load, Pointer place) {
    Inst* is_descriptor = representation_.ByRoot(place, {Question::Kind::kIsHandle}, [&](RootId root) {
      return module_.Bool(points_to_.roots[root].is_handle);
    });
    Inst* descriptor = representation_.AddressOf(place, load);
    place.offset = place.offset.ResetUnless(b_, b_.Unary(spv::OpLogicalNot, is_descriptor));
    Inst* copy = b_.Emit(spv::OpLoad, representation_.address_type(), load->operands());
    Define(load, representation_.FromAddress(FactOf(load), b_.Select(is_descriptor, descriptor, copy)));
    dispatcher_.Add(copy, instance_->function, [&](Inst*) { return place; });
  }

  void RewriteSelect(Inst* select) {
    const Fact& fact = FactOf(select);
    std::vector<Operand> arms;
    representation_.AppendParts(PointerOf(SelectOp(select).if_true()), fact, arms);
    representation_.AppendParts(PointerOf(SelectOp(select).if_false()), fact, arms);
    std::vector<Inst*> chosen;
    for (size_t i = 0, count = arms.size() / 2; i < count; ++i) {
      chosen.push_back(b_.Select(SelectOp(select).condition(), arms[i].id(), arms[count + i].id()));
    }
    std::span<Inst* const> parts = chosen;
    Define(select, representation_.FromParts(fact, parts));
  }

  void OpenNewPhi(Inst* old) {
    OpenPhi phi = {old};
    representation_.AppendPartTypes(FactOf(old), phi.parts);
    for (Inst*& part : phi.parts) part = b_.Emit(spv::OpPhi, part, old->operands());
    std::span<Inst* const> parts = phi.parts;
    Define(old, representation_.FromParts(FactOf(old), parts));
    if (!phi.parts.empty()) open_phis_.push_back(std::move(phi));
  }

  void ClosePhi(const OpenPhi& phi) {
    std::vector<Operand> incoming;
    for (const PhiOp::Incoming from : PhiOp(phi.old).incoming()) {
      incoming.clear();
      b_.BeforeExit(from.block);
      representation_.AppendParts(PointerOf(from.value), FactOf(phi.old), incoming);
      for (size_t part = 0; part < incoming.size(); ++part) phi.parts[part]->set_operand(from.position, incoming[part]);
    }
  }

  std::vector<Inst*> NewResultParts(const Instance& instance, Inst* old_type) const {
    std::vector<Inst*> parts;
    size_t position = 0;
    for (Inst* type : ResultTypes(old_type)) {
      if (IsReference(type)) {
        representation_.AppendPartTypes(instance.results[position], parts);
      } else {
        parts.push_back(type);
      }
      ++position;
    }
    return parts;
  }

  Inst* NewResultType(const Instance& instance, Inst* old_type) const {
    if (!HasReferences(old_type)) return old_type;
    const std::vector<Inst*> parts = NewResultParts(instance, old_type);
    if (parts.size() > 1) return module_.StructType(std::vector<Operand>(parts.begin(), parts.end()));
    return parts.empty() ? module_.VoidType() : parts[0];
  }

  void RewriteReturn(Inst* inst) {
    Inst* value = SourceOf(inst);
    if (!HasReferences(value->type())) return;
    std::vector<Operand> parts;
    size_t position = 0;
    for (Inst* type : ResultTypes(value->type())) {
      Inst* result = value;
      if (IsStruct(value->type())) {
        const bool is_built = value->op() == spv::OpCompositeConstruct;
        result = is_built ? value->arg(static_cast<uint32_t>(position)) : module_.Undef(type);
      }
      if (IsReference(type)) {
        representation_.AppendParts(PointerOf(result), instance_->results[position], parts);
      } else {
        parts.emplace_back(result);
      }
      ++position;
    }
    if (parts.empty()) return module_.Rewrite(inst, spv::OpReturn, {});
    inst->set_operand(kSourceOperand,
                      parts.size() == 1 ? parts[0] : b_.Construct(NewResultType(*instance_, value->type()), parts));
  }

  void RewriteCall(Inst* call) {
    const Instance& callee = *instance_->callees[points_to_.numbers.Get(call)];
    operands_.assign(1, callee.copy);
    uint32_t position = 1;
    for (const Inst* parameter : callee.copy->parameters()) {
      Inst* argument = call->arg(position++);
      if (points_to_.IsIndirect(parameter)) {
        const Fact& fact = callee.facts[points_to_.numbers.Get(parameter)];
        representation_.AppendParts(PointerOf(argument), fact, operands_);
      } else {
        operands_.emplace_back(argument);
      }
    }
    if (!HasReferences(call->type())) return module_.Rewrite(call, spv::OpFunctionCall, operands_);
    TakeResults(call, b_.Emit(spv::OpFunctionCall, NewResultType(callee, call->type()), operands_), callee);
  }

  void TakeResults(Inst* old, Inst* call, const Instance& callee) {
    std::vector<Inst*> values = NewResultParts(callee, old->type());
    for (uint32_t i = 0; i < values.size(); ++i) values[i] = values.size() == 1 ? call : b_.Extract(call, i);
    std::span<Inst* const> parts = values;
    if (IsReference(old->type())) return Define(old, representation_.FromParts(callee.results[0], parts));

    first_result_[old] = static_cast<uint32_t>(results_.size());
    for (uint32_t member = 0; member < old->type()->size(); ++member) {
      if (IsReference(old->type()->arg(member))) {
        results_.push_back({representation_.FromParts(callee.results[member], parts), nullptr});
      } else {
        results_.push_back({{}, parts.front()});
        parts = parts.subspan(1);
      }
    }
    old->Erase();
  }

  void RewriteExtraction(Inst* extraction) {
    const Result& result =
        results_[first_result_.Get(ExtractOp(extraction).composite()) + ExtractOp(extraction).first_index()];
    if (result.data) {
      extraction->ReplaceWith(result.data);
    } else {
      Define(extraction, result.pointer);
    }
  }

  PassContext& context_;
  Module& module_;
  PointsTo& points_to_;
  Builder b_;
  Accesses accesses_;
  AddressSpace space_;
  Representation representation_;
  Dispatcher dispatcher_;
  SlotAddresses slot_addresses_{context_, b_};
  const Instance* instance_ = nullptr;
  std::vector<Pointer> pointers_;
  std::vector<OpenPhi> open_phis_;
  std::vector<Result> results_;
  InstMap<uint32_t> first_result_;
  std::vector<Operand> operands_;
};

}  // namespace

Accesses RewritePointers(PassContext& context, PointsTo& points_to, std::span<Instance* const> instances) {
  return Rewriter(context, points_to).Run(instances);
}

}  // namespace spvlegal
