#include "passes/references/flatten.h"

#include <algorithm>
#include <bit>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/memory_operands.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"
#include "core/transform/split_access.h"

namespace spvlegal {
namespace {

bool IsSampledImage(const Inst* type) { return Is(type, spv::OpTypeSampledImage); }

// Whether some sampled image is merged, stored, passed, returned or put in an aggregate.
bool SampledImagesTravel(const Module& module) {
  if (!module.Mentions(spv::OpTypeSampledImage)) return false;
  for (const Inst* type : module.interned()) {
    const bool is_holder = IsStruct(type) || type->op() == spv::OpTypeFunction;
    if (is_holder && std::ranges::any_of(type->operands(), [](Operand part) { return IsSampledImage(part.id()); })) {
      return true;
    }
  }
  bool travels = false;
  module.ForEachInst([&](const Inst* inst) {
    Inst* type = AccessedType(inst);
    travels |= IsSampledImage(InnermostElement(type)) &&
               (IsArray(type) || (inst->op() != spv::OpLoad && inst->op() != spv::OpSampledImage));
  });
  return travels;
}

// A part that is not taken apart further: a pointer, a handle, or data that holds neither.
struct Leaf {
  Inst* type;
  int64_t offset;
  std::vector<Operand> path;  // Access chain indices.
  bool in_sampled_image;
};

class Flattener {
 public:
  explicit Flattener(PassContext& context)
      : context_(context), module_(context.module()), layout_(context.layout()), b_(module_) {}

  bool Run() {
    splits_sampled_images_ = SampledImagesTravel(module_);
    if (std::ranges::none_of(module_.interned(), [&](const Inst* type) { return Splits(type); })) return false;
    for (Function* function : module_.functions) FlattenSignature(function);
    for (const Function* function : module_.functions) {
      function->ForEachInst([&](Inst* inst) { Visit(inst); });
      for (Inst* phi : phis_) FillPhi(phi);
      phis_.clear();
    }
    return true;
  }

 private:
  bool Splits(const Inst* type) {
    if (IsSampledImage(type)) return splits_sampled_images_;
    // A zombie type has to stay, to be reported.
    return IsAggregate(type) && holds_reference_(type) && type->zombie().empty();
  }

  const std::vector<Leaf>& LeavesOf(Inst* type) {
    if (const auto found = leaves_.find(type); found != leaves_.end()) return found->second;
    std::vector<Leaf> leaves;
    if (!Splits(type)) {
      leaves.push_back({type, 0, {}, false});
    } else if (IsSampledImage(type)) {
      leaves = {{ElementType(type), 0, {}, true},
                {module_.Intern(spv::OpTypeSampler, nullptr), module_.pointer_bytes, {}, true}};
    } else {
      for (uint32_t i = 0; i < PartCount(type).value_or(limits::kValueParts + 1); ++i) {
        for (Leaf leaf : LeavesOf(PartType(type, i))) {
          leaf.offset += static_cast<int64_t>(layout_.PartOffset({type}, i));
          leaf.path.insert(leaf.path.begin(), module_.U32(i));
          leaves.push_back(std::move(leaf));
        }
        if (std::max<size_t>(leaves.size(), i + 1) > limits::kValueParts)
          RefuseParts("a value that holds pointers or handles");
      }
    }
    return leaves_.emplace(type, std::move(leaves)).first->second;
  }

  // Appends the value's leaves to `out`.
  void Collect(Inst* value, std::vector<Operand>& out) {
    if (!Splits(value->type())) {
      out.emplace_back(value);
    } else if (const uint32_t first = first_part_.Get(value)) {
      const auto begin = parts_.begin() + first;
      out.insert(out.end(), begin, begin + static_cast<ptrdiff_t>(LeavesOf(value->type()).size()));
    } else if (value->op() == spv::OpConstantComposite || value->op() == spv::OpSpecConstantComposite) {
      for (const Operand& part : value->operands()) Collect(part.id(), out);
    } else {
      for (const Leaf& leaf : LeavesOf(value->type())) {
        const bool is_null = value->op() == spv::OpConstantNull && value->zombie().empty();
        // A stand-in keeps its mark.
        out.emplace_back(is_null ? module_.Null(leaf.type)
                                 : module_.Intern(spv::OpUndef, leaf.type, {}, value->attributes()));
      }
    }
  }

  // The mark is about the value, so it holds for whatever computed that too.
  void KeepNonUniform(const Inst* old, Inst* value) {
    if (value->parent() && old->Has(spv::DecorationNonUniform)) module_.Decorate(value, spv::DecorationNonUniform);
  }

  void Forward(Inst* old, Inst* part) {
    KeepNonUniform(old, part);
    old->ReplaceWith(part);
  }

  void Define(Inst* value, Operands parts) {
    first_part_[value] = static_cast<uint32_t>(parts_.size());
    parts_.insert(parts_.end(), parts.begin(), parts.end());
    if (value->attributes()) {
      for (const Operand& part : parts) {
        KeepNonUniform(value, part.id());
        if (part.id()->index() < first_new_ || !part.id()->parent()) continue;
        if (!value->zombie().empty())
          module_.SetZombie(part.id(), value->zombie(), value->attributes()->zombie_location);
      }
    }
    value->Erase();
  }

  Inst* FlatType(Inst* type) {
    std::vector<Operand> members;
    for (const Leaf& leaf : LeavesOf(type)) members.emplace_back(leaf.type);
    return module_.StructType(members);
  }

  void FlattenSignature(Function* function) {
    if (Splits(function->type())) function->set_type(FlatType(function->type()));
    const auto splits = [&](const Inst* parameter) { return Splits(parameter->type()); };
    ReplaceParameters(module_, function, splits, [&](Inst* old, uint32_t /*index*/, NewParameters& parameters) {
      scratch_.clear();
      for (const Leaf& leaf : LeavesOf(old->type())) scratch_.emplace_back(parameters.Add(leaf.type));
      Define(old, scratch_);
    });
  }

  void Visit(Inst* inst) {
    const bool splits_result = Splits(inst->type());
    if (!splits_result && std::ranges::none_of(inst->operands(), [&](Operand operand) {
          return operand.is_id() && operand.id()->op() != spv::OpFunction && Splits(operand.id()->type());
        })) {
      return;
    }
    b_.Before(inst);
    scratch_.clear();
    first_new_ = module_.inst_count();
    switch (inst->op()) {
      case spv::OpVariable: return;
      case spv::OpLoad: return SplitLoad(inst);
      case spv::OpStore: return SplitStore(inst);
      case spv::OpCompositeConstruct:
      case spv::OpSampledImage:
      case spv::OpCopyObject:
      case spv::OpCopyLogical:
        for (const Operand& part : inst->operands()) Collect(part.id(), scratch_);
        return Define(inst, scratch_);
      case spv::OpImage: Collect(SourceOf(inst), scratch_); return Forward(inst, scratch_[0].id());
      case spv::OpCompositeExtract: return SplitExtract(inst);
      case spv::OpCompositeInsert: return SplitInsert(inst);
      case spv::OpSelect: return SplitSelect(inst);
      case spv::OpPhi: return SplitPhi(inst);
      case spv::OpFunctionCall: return SplitCall(inst);
      case spv::OpReturnValue:
        Collect(SourceOf(inst), scratch_);
        return inst->set_operand(kSourceOperand,
                                 b_.Emit(spv::OpCompositeConstruct, inst->function()->type(), scratch_));
      default: return RebuildOperands(inst);
    }
  }

  // The pointer of a load or a store, as one to the type that is moved.
  Inst* WholePointer(const Inst* access) {
    Inst* pointer = AccessedPointer(access);
    Inst* type = AccessedType(access);
    if (Pointee(pointer->type()) == type) return pointer;
    return b_.Bitcast(module_.PointerType(StorageOf(pointer->type()), type), pointer);
  }

  Inst* LeafPointer(Inst* whole, const Leaf& leaf) {
    Inst* pointer = b_.AccessChain(whole, leaf.path);
    if (!leaf.in_sampled_image) return pointer;
    pointer = b_.Bitcast(module_.PointerType(StorageOf(whole->type()), leaf.type), pointer);
    if (leaf.type->op() != spv::OpTypeSampler) return pointer;
    return b_.Emit(spv::OpPtrAccessChain, pointer->type(), {pointer, module_.U32(1)});
  }

  void SetLeafOperands(Inst* access, const Leaf& leaf, MemoryOperands of_whole) {
    if (of_whole.alignment != 0) of_whole.alignment = AlignmentAt(leaf.offset, of_whole.alignment);
    SetMemoryOperands(module_, access, of_whole);
  }

  void SplitLoad(Inst* load) {
    Inst* whole = WholePointer(load);
    const MemoryOperands operands = MemoryOperandsOf(load);
    for (const Leaf& leaf : LeavesOf(load->type())) {
      Inst* part = b_.Load(LeafPointer(whole, leaf));
      SetLeafOperands(part, leaf, operands);
      scratch_.emplace_back(part);
    }
    Define(load, scratch_);
  }

  void SplitStore(Inst* store) {
    Inst* whole = WholePointer(store);
    const MemoryOperands operands = MemoryOperandsOf(store);
    Collect(StoreOp(store).value(), scratch_);
    size_t position = 0;
    for (const Leaf& leaf : LeavesOf(AccessedType(store))) {
      Inst* part = b_.Store(LeafPointer(whole, leaf), scratch_[position++].id());
      part->set_attributes(store->attributes());
      SetLeafOperands(part, leaf, operands);
    }
    store->Erase();
  }

  struct Position {
    Inst* type;
    size_t first_leaf = 0;
    uint32_t next_operand;  // Indices from here on lead into a leaf.
  };

  Position Follow(const Inst* inst, uint32_t composite) {
    Position at = {inst->arg(composite)->type(), 0, composite + 1};
    for (; at.next_operand < inst->size() && Splits(at.type); ++at.next_operand) {
      const uint32_t index = inst->literal(at.next_operand);
      if (IsArray(at.type)) at.first_leaf += index * LeavesOf(ElementType(at.type)).size();
      for (uint32_t i = 0; IsStruct(at.type) && i < index; ++i) at.first_leaf += LeavesOf(at.type->arg(i)).size();
      at.type = PartType(at.type, index);
    }
    return at;
  }

  // Makes `inst` work on `leaf` with the indices that are left.
  void Redirect(Inst* inst, uint32_t composite, Operand leaf, const Position& at) {
    std::vector<Operand> operands(inst->operands().begin(), inst->operands().begin() + composite);
    operands.push_back(leaf);
    operands.insert(operands.end(), inst->operands().begin() + at.next_operand, inst->operands().end());
    module_.Rewrite(inst, inst->op(), operands);
  }

  void SplitExtract(Inst* inst) {
    const Position at = Follow(inst, ExtractOp::kComposite);
    Collect(ExtractOp(inst).composite(), scratch_);
    if (at.next_operand < inst->size()) return Redirect(inst, 0, scratch_[at.first_leaf], at);
    if (!Splits(at.type)) return Forward(inst, scratch_[at.first_leaf].id());
    Define(inst, Operands(scratch_).subspan(at.first_leaf, LeavesOf(at.type).size()));
  }

  void SplitInsert(Inst* inst) {
    const Position at = Follow(inst, InsertOp::kComposite);
    Collect(InsertOp(inst).composite(), scratch_);
    std::vector<Operand> inserted;
    if (at.next_operand < inst->size()) {
      Redirect(inst, 1, scratch_[at.first_leaf], at);
      inserted.emplace_back(b_.Emit(spv::OpCompositeInsert, at.type, inst->operands()));
    } else {
      Collect(InsertOp(inst).part(), inserted);
    }
    std::ranges::copy(inserted, scratch_.begin() + static_cast<ptrdiff_t>(at.first_leaf));
    Define(inst, scratch_);
  }

  void SplitSelect(Inst* inst) {
    std::vector<Operand> if_false;
    Collect(SelectOp(inst).if_true(), scratch_);
    Collect(SelectOp(inst).if_false(), if_false);
    for (size_t i = 0; i < scratch_.size(); ++i)
      scratch_[i] = b_.Select(SelectOp(inst).condition(), scratch_[i].id(), if_false[i].id());
    Define(inst, scratch_);
  }

  void SplitPhi(Inst* phi) {
    for (const Leaf& leaf : LeavesOf(phi->type()))
      scratch_.emplace_back(b_.Emit(spv::OpPhi, leaf.type, phi->operands()));
    Define(phi, scratch_);
    phis_.push_back(phi);
  }

  void FillPhi(Inst* phi) {
    for (const PhiOp::Incoming from : PhiOp(phi).incoming()) {
      scratch_.clear();
      Collect(from.value, scratch_);
      for (size_t leaf = 0; leaf < scratch_.size(); ++leaf) {
        parts_[first_part_.Get(phi) + leaf].id()->set_operand(from.position, scratch_[leaf]);
      }
    }
  }

  void SplitCall(Inst* call) {
    ReplaceArguments(module_, call,
                     [&](Inst* old, uint32_t /*index*/, std::vector<Operand>& out) { Collect(old, out); });
    if (!Splits(call->type())) return;
    Inst* flat = RepeatCall(b_, call);
    for (uint32_t i = 0; i < flat->type()->size(); ++i) scratch_.emplace_back(b_.Extract(flat, i));
    Define(call, scratch_);
  }

  // An instruction that consumes a sampled image gets a fresh one.
  void RebuildOperands(Inst* inst) {
    bool is_understood = !Splits(inst->type());
    for (Operand& operand : inst->operands()) {
      if (!operand.is_id() || !Splits(operand.id()->type())) continue;
      Inst* whole = operand.id();
      is_understood &= IsSampledImage(whole->type());
      scratch_.clear();
      Collect(whole, scratch_);
      Inst* rebuilt =
          is_understood ? b_.Emit(spv::OpSampledImage, whole->type(), scratch_) : module_.Undef(whole->type());
      if (is_understood && whole->Has(spv::DecorationNonUniform)) module_.Decorate(rebuilt, spv::DecorationNonUniform);
      operand = rebuilt;
    }
    if (!is_understood) context_.Error(Code::kUnsupported, inst, "this instruction cannot work on pointers or handles");
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  Builder b_;
  TypeContains holds_reference_{IsReference};
  bool splits_sampled_images_ = false;
  std::unordered_map<const Inst*, std::vector<Leaf>> leaves_;
  InstMap<uint32_t> first_part_;
  std::vector<Operand> parts_ = {Operand()};
  std::vector<Operand> scratch_;
  std::vector<Inst*> phis_;
  uint32_t first_new_ = 0;
};

}  // namespace

bool FlattenReferences(PassContext& context) { return Flattener(context).Run(); }

}  // namespace spvlegal
