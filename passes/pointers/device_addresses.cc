#include "passes/pointers/device_addresses.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/views.h"
#include "core/transform/chain_steps.h"
#include "core/transform/retype.h"
#include "core/transform/split_access.h"
#include "passes/pointers/device_operations.h"
#include "passes/pointers/forms/storage.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

constexpr spv::StorageClass kDevice = spv::StorageClassPhysicalStorageBuffer;

// Vulkan lets only a Block end in a runtime array.
bool LacksBlock(const Inst* type) {
  return IsStruct(type) && !IsBlock(type) && type->size() != 0 && IsRuntimeArray(PartType(type, type->size() - 1));
}

// Vulkan wants the type of an address that is stepped to state the stride.
bool StateStrides(PassContext& context) {
  Module& module = context.module();
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (!IsPtrAccessChain(inst->op())) return;
    Inst* base = ChainOp(inst).base();
    if (!IsDeviceAddress(base->type()) || base->type()->Has(spv::DecorationArrayStride)) return;
    const uint64_t stride = context.layout().PointerStride(base->type());
    if (stride == 0 || stride > UINT32_MAX) return;
    const Decoration stated = module.NewDecoration(spv::DecorationArrayStride, {Lit(stride)});
    Inst* strided = module.Intern(spv::OpTypePointer, nullptr, base->type()->operands(),
                                  module.NewAttributes({.decorations = {&stated, 1}}));
    inst->set_operand(ChainOp::kBase, Builder(module).Before(inst).Emit(spv::OpBitcast, strided, {base}));
    changed = true;
  });
  return changed;
}

class Splitter {
 public:
  explicit Splitter(PassContext& context)
      : context_(context), module_(context.module()), layout_(context.layout()), b_(module_) {}

  bool Run() {
    TypeRules rules(context_);
    TypeContains has_pointer(IsLogicalPointer);
    std::vector<Inst*> types;
    for (Inst* type : module_.interned()) {
      if (!IsDeviceAddress(type)) continue;
      // A logical pointer has no form there, but the members around it can still be reached.
      const bool holds_pointer = IsAggregate(Pointee(type)) && has_pointer(Pointee(type));
      if (holds_pointer || LacksBlock(Pointee(type)) || !rules.CanAddress(type)) types.push_back(type);
    }
    if (types.empty()) return false;
    for (const Inst* type : types) is_illegal_[type] = true;
    module_.ForEachInst([this](Inst* inst) { Visit(inst); });
    for (const Inst* phi : phis_) RefuseLostShapes(phi, phi->operands());
    std::vector<Replacement> replacements;
    for (Inst* type : types) {
      replacements.push_back(
          {type, WithPointee(module_, type, BlockAround(module_, module_.U32Type(), Pointee(type)))});
    }
    ReplaceGlobals(context_, replacements);
    return true;
  }

 private:
  void Visit(Inst* inst) {
    const spv::Op op = inst->op();
    const bool is_chain = IsAccessChain(op) || IsPtrAccessChain(op);
    if (op == spv::OpPhi) return phis_.push_back(inst);
    const bool is_followed = is_chain || op == spv::OpLoad || op == spv::OpStore || op == spv::OpCopyObject;
    RefuseLostShapes(inst, inst->operands().subspan(is_followed ? 1 : 0));
    if (!is_followed) return;
    const Inst* base = SourceOf(inst);
    Shape shape = matrix_shapes_.Get(base);
    if (op == spv::OpCopyObject) {
      matrix_shapes_[inst] = shape;
      return;
    }
    if (!shape.type && !is_illegal_.Get(base->type()) && !(is_chain && is_illegal_.Get(inst->type()))) return;
    if (!shape.type) shape = {Pointee(base->type())};
    if (!HasAlignedScalars(base->type(), inst)) return;
    b_.Before(inst);
    if (is_chain) return LowerChain(inst, shape);
    LowerAccess(inst, shape);
  }

  void RefuseLostShapes(const Inst* user, std::span<const Operand> operands) {
    const auto has_shape = [&](Operand operand) { return operand.is_id() && matrix_shapes_.Get(operand.id()).type; };
    if (std::ranges::none_of(operands, has_shape)) return;
    context_.Error(Code::kUnsupported, user,
                   "a device address inside a matrix of scalar layout is passed on; use --scalar-block-layout");
  }

  bool HasAlignedScalars(const Inst* pointer_type, const Inst* where) {
    if (scalar_rules_.CanAddress(pointer_type)) return true;
    // One error is enough: the pointers into a bad type are often bad too.
    if (std::exchange(has_failed_, true)) return false;
    const std::string_view name = Pointee(pointer_type)->name();
    context_.Error(Code::kUnsupported, where,
                   (name.empty() ? "the data" : "`" + std::string(name) + "`") +
                       " behind a buffer device address has members that overlap or are misaligned");
    return false;
  }

  void LowerChain(Inst* chain, Shape shape) {
    Inst* pointer = ChainOp(chain).base();
    const auto step = [&](Inst* index, uint64_t stride) {
      pointer = b_.StepAddress(pointer, index, stride, Pointee(chain->type()));
    };
    uint64_t offset = 0;
    shape = ForEachStep(layout_, chain, shape, [&](const ChainStep& each) {
      if (each.kind == ChainStep::kMember) {
        offset += each.bytes;
      } else {
        step(each.index, each.bytes);
      }
    });
    step(module_.U32(1), offset);
    module_.Rewrite(chain, spv::OpBitcast, {pointer});
    if (SourceOf(chain)->type() == chain->type()) module_.Rewrite(chain, spv::OpCopyObject, chain->operands());
    if (shape != Shape{shape.type}) matrix_shapes_[chain] = shape;
  }

  void LowerAccess(Inst* access, const Shape& shape) {
    uint32_t budget = limits::kValueParts;
    const auto is_whole = [&](const BytePlace& part) {
      if (budget-- == 0 || IsOpenArray(part.type())) RefuseParts("a load or store that has to be taken apart");
      return !IsAggregate(part.type()) && !IsMatrix(part.type()) && !part.shape.row_major;
    };
    const auto load = [&](const BytePlace& part) {
      return is_whole(part) ? Align(b_.Load(AddressOf(access, part)), access, part) : nullptr;
    };
    const auto store = [&](const BytePlace& part, Inst* value) {
      return is_whole(part) && Align(b_.Store(AddressOf(access, part), value), access, part);
    };
    SplitAccess(b_, access, BytePlace{&layout_, shape}, load, store);
  }

  Inst* AddressOf(const Inst* whole, const BytePlace& part) {
    const auto offset = static_cast<uint64_t>(part.offset);
    Inst* address = b_.StepAddress(AccessedPointer(whole), module_.U32(1), offset, part.type());
    return b_.Bitcast(module_.PointerType(kDevice, part.type()), address);
  }

  // Hands on the memory operands of the whole access.
  Inst* Align(Inst* access, const Inst* whole, const BytePlace& part) {
    MemoryOperands operands = MemoryOperandsOf(whole);
    if (operands.alignment != 0) {
      operands.alignment =
          std::max(AlignmentAt(part.offset, operands.alignment), layout_.Alignment(ScalarOf(part.type())));
    }
    return SetMemoryOperands(module_, access, operands);
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  Builder b_;
  TypeRules scalar_rules_{context_, /*by_scalars=*/true};
  InstMap<bool> is_illegal_;
  // Of the pointers whose chain is gone, and with it what told how their matrices are laid out.
  InstMap<Shape> matrix_shapes_;
  std::vector<const Inst*> phis_;
  bool has_failed_ = false;
};

}  // namespace

bool SplitDeviceAccesses(PassContext& context) {
  if (std::ranges::none_of(context.module().interned(), IsDeviceAddress)) return false;
  // First, since a difference needs the size of a type that splitting replaces.
  const bool lowered = LowerDeviceOperations(context);
  const bool split = Splitter(context).Run();
  return StateStrides(context) || split || lowered;
}

}  // namespace spvlegal
