#include "passes/pointers/blocks/layouts.h"

#include <algorithm>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/views.h"
#include "passes/pointers/blocks/layout_variants.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

// Where a pointer stands relative to a Block that was put around its variable's content.
enum class Wrapping : uint8_t { kNone, kAtBlock, kAtArrayOfBlocks };

class LayoutAssigner {
 public:
  explicit LayoutAssigner(PassContext& context)
      : context_(context),
        module_(context.module()),
        layout_(context.layout()),
        variants_(module_, layout_),
        b_(module_) {}

  void Run() {
    for (Inst* variable : module_.variables) RetypeVariable(variable);
    for (Inst*& pinned : module_.pinned) {
      if (IsConstant(pinned)) pinned = variants_.PlainConstant(pinned);
    }
    for (size_t i = 0, count = module_.interned().size(); i < count; ++i) {
      const Inst* global = module_.interned()[i];
      constants_change_ |=
          IsConstant(global) && IsAggregate(global->type()) && variants_.Plain(global->type()) != global->type();
    }
    for (Function* function : module_.functions) {
      function->set_type(variants_.Plain(function->type()));
      for (Inst* parameter : function->parameters()) {
        parameter->set_type(IsLogicalPointer(parameter->type()) ? LocalPointer(parameter->type())
                                                                : variants_.Plain(parameter->type()));
      }
      function->ForEachInst([this](Inst* inst) { Retype(inst); });
    }
  }

 private:
  Inst* LocalPointer(Inst* old_type) {
    if (Inst* known = local_pointers_.Get(old_type)) return known;
    Inst* type = module_.PointerType(spv::StorageClassFunction, variants_.Plain(Pointee(old_type)));
    return local_pointers_[old_type] = type;
  }

  void RetypeVariable(Inst* variable) {
    Inst* old = Pointee(variable->type());
    const spv::StorageClass storage = StorageOf(variable);
    Inst* type = old;
    if (HasExplicitLayout(variable)) {
      type = variants_.AsBlock(ContentType(variable));
      const bool is_array = IsBufferArray(variable);
      if (!IsStruct(ContentType(variable)))
        wrappings_[variable] = is_array ? Wrapping::kAtArrayOfBlocks : Wrapping::kAtBlock;
      if (is_array) type = BufferArrayOf(module_, variable, type);
    } else if (storage == spv::StorageClassInput || storage == spv::StorageClassOutput) {
      type = variants_.Interface(old, variable->Has(spv::DecorationXfbBuffer));
    } else if (storage != spv::StorageClassWorkgroup || !IsBlock(old) ||
               !module_.Declares(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR)) {
      type = variants_.Plain(old);
    }
    variable->set_type(module_.PointerType(storage, type));
    if (!VariableOp(variable).initializer()) return;
    Inst* initializer = variants_.PlainConstant(VariableOp(variable).initializer());
    variable->set_operand(VariableOp::kInitializer,
                          initializer->type() == type ? initializer : ConstantAs(type, initializer));
  }

  Inst* ConstantAs(Inst* type, Inst* constant) {
    if (constant->type() == type) return constant;
    if (type->size() == 0) return module_.Null(type);
    if (IsReplicated(constant) && type->op() == constant->type()->op() && type->size() == constant->type()->size()) {
      return module_.Intern(constant->op(), type, {ConstantAs(PartType(type, 0), ListedPart(constant, 0))});
    }
    if (constant->op() != spv::OpConstantComposite && constant->op() != spv::OpSpecConstantComposite)
      return module_.Null(type);
    if (PartCount(type) != constant->size() && !IsSpecializableArray(type)) return module_.Null(type);
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < constant->size(); ++i) {
      parts.emplace_back(ConstantAs(PartType(type, i), constant->arg(i)));
    }
    return parts.empty() ? module_.Null(type) : module_.Composite(type, parts);
  }

  void Retype(Inst* inst) {
    for (Operand& operand : constants_change_ ? inst->operands() : std::span<Operand>()) {
      if (operand.is_id() && IsAggregate(operand.id()->type()) && IsConstant(operand.id())) {
        operand = variants_.PlainConstant(operand.id());
      }
    }
    if (has_sampled_images_) RemakeSampledImages(inst);
    const spv::Op op = inst->op();
    if (op == spv::OpVariable) return inst->set_type(LocalPointer(inst->type()));
    if (IsAccessChain(op)) return RetypeChain(inst);
    if (op == spv::OpLoad) return RetypeLoad(inst);
    if (op == spv::OpStore) return RetypeStore(inst);
    if (op == spv::OpImageTexelPointer)
      return inst->set_type(module_.PointerType(spv::StorageClassImage, Pointee(inst->type())));
    if (IsAggregate(inst->type())) inst->set_type(variants_.Plain(inst->type()));
    if (op == spv::OpCopyLogical && inst->type() == SourceOf(inst)->type()) return inst->ReplaceWith(SourceOf(inst));
    if (inst->size() != 0 && inst->operands()[kSourceOperand].is_id()) Unwrap(inst);
  }

  // One has to be made in the block that uses it, and a switch over roots or a loop of atomics may have come between.
  void RemakeSampledImages(Inst* user) {
    for (Operand& operand : user->operands()) {
      const Inst* made = operand.is_id() ? operand.id() : nullptr;
      if (!Is(made, spv::OpSampledImage) || made->block() == user->block()) continue;
      Inst* copy = b_.Before(user).Emit(spv::OpSampledImage, made->type(), made->operands());
      copy->set_attributes(made->attributes());
      operand = copy;
    }
  }

  // Makes the first operand point at the content rather than at the Block around it.
  void Unwrap(Inst* user) {
    if (wrappings_.Get(SourceOf(user)) != Wrapping::kAtBlock) return;
    user->set_operand(kSourceOperand, b_.Before(user).AccessChain(SourceOf(user), {module_.U32(0)}));
  }

  void RetypeChain(Inst* chain) {
    const Inst* base = ChainOp(chain).base();
    if (!IsLogicalPointer(base->type())) return;
    const Wrapping wrapping = wrappings_.Get(base);
    const uint32_t block_position = wrapping == Wrapping::kAtBlock ? 1 : 2;
    if (wrapping != Wrapping::kNone && chain->size() < block_position) {
      wrappings_[chain] = wrapping;
    } else if (wrapping != Wrapping::kNone) {
      std::vector<Operand> operands(chain->operands().begin(), chain->operands().end());
      operands.insert(operands.begin() + block_position, module_.U32(0));
      module_.Rewrite(chain, chain->op(), operands);
    }
    Inst* type = Pointee(base->type());
    for (uint32_t i = 1; i < chain->size(); ++i) {
      const bool is_member = IsStruct(type);
      // That was an empty array, in a variable that has to keep its type.
      if (is_member && type->size() == 0)
        return context_.Error(Code::kMalformed, chain, "an array without elements is indexed");
      const uint64_t member = is_member ? ConstantBits(chain->arg(i)).value_or(0) : 0;
      // The index of a member has to be 32 bits wide.
      if (is_member && BitWidth(chain->arg(i)->type()) != 32)
        chain->set_operand(i, module_.Int(module_.U32Type(), member));
      // Code with a negative index cannot run, but has to be valid.
      if (IsSigned(chain->arg(i)->type()) && SignedConstant(chain->arg(i)).value_or(0) < 0)
        chain->set_operand(i, module_.U32(0));
      type = PartType(type, member);
    }
    const spv::StorageClass storage = StorageOf(base->type());
    if (Pointee(chain->type()) != type || StorageOf(chain->type()) != storage || chain->type()->attributes()) {
      chain->set_type(module_.PointerType(storage, type));
    }
  }

  void RetypeLoad(Inst* load) {
    Unwrap(load);
    MendAlignment(load, LoadOp::kMask);
    if (!IsAggregate(load->type())) return;
    Inst* held = Pointee(AccessedPointer(load)->type());
    load->set_type(held);
    if (variants_.Plain(held) == held) return;
    Inst* raw = b_.Before(load).Emit(spv::OpLoad, held, load->operands());
    module_.Rewrite(load, spv::OpCopyLogical, {raw});
    load->set_type(variants_.Plain(held));
  }

  void RetypeStore(Inst* store) {
    Unwrap(store);
    MendAlignment(store, StoreOp::kMask);
    Inst* value = StoreOp(store).value();
    Inst* held = Pointee(AccessedPointer(store)->type());
    if (value->type() != held && IsAggregate(held)) {
      store->set_operand(StoreOp::kValue, b_.Before(store).Emit(spv::OpCopyLogical, held, {value}));
    }
  }

  // Only an access by device address has a use for an alignment, and it needs one.
  void MendAlignment(Inst* access, uint32_t position) {
    const Inst* pointer_type = AccessedPointer(access)->type();
    const bool is_aligned = AlignedOperand(access, position) != 0;
    if (is_aligned != IsLogicalPointer(pointer_type)) return;
    std::vector<Operand> operands(access->operands().begin(), access->operands().end());
    if (operands.size() == position) operands.emplace_back(Lit(0));
    operands[position] = Lit(operands[position].literal() ^ spv::MemoryAccessAlignedMask);
    if (is_aligned) {
      operands.erase(operands.begin() + position + 1);
      if (operands[position].literal() == 0) operands.pop_back();
    } else {
      operands.insert(operands.begin() + position + 1, Lit(ScalarAlignment(Pointee(pointer_type))));
    }
    module_.Rewrite(access, access->op(), operands);
  }

  uint32_t ScalarAlignment(Inst* type) {
    if (!IsComposite(type)) return layout_.Alignment(type);
    if (!IsStruct(type)) return ScalarAlignment(ElementType(type));
    if (scalar_alignments_.Get(type) == 0) {
      uint32_t alignment = 1;
      for (const Operand& member : type->operands()) alignment = std::max(alignment, ScalarAlignment(member.id()));
      scalar_alignments_[type] = alignment;
    }
    return scalar_alignments_.Get(type);
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  LayoutVariants variants_;
  Builder b_;
  InstMap<Wrapping> wrappings_;
  InstMap<Inst*> local_pointers_;
  InstMap<uint32_t> scalar_alignments_;
  bool constants_change_ = false;
  bool has_sampled_images_ = module_.Mentions(spv::OpSampledImage);
};

}  // namespace

bool AssignLayouts(PassContext& context) {
  LayoutAssigner(context).Run();
  return true;
}

}  // namespace spvlegal
