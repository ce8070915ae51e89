#include "passes/pointers/device_addresses.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "passes/pointers/device_operations.h"
#include "passes/pointers/resources.h"
#include "passes/pointers/forms/storage.h"

namespace spvlegal {
namespace {

constexpr spv::StorageClass kDevice = spv::StorageClassPhysicalStorageBuffer;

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
      if (holds_pointer || !rules.CanAddress(type)) types.push_back(type);
    }
    if (types.empty()) return false;
    for (const Inst* type : types) is_illegal_[type] = true;
    module_.ForEachInst([this](Inst* inst) { Visit(inst); });
    for (const Inst* phi : phis_) RefuseLostShapes(phi, phi->operands());
    // Changed in place, since the pointer type may be part of any other, and of its own pointee.
    for (Inst* type : types) type->set_operand(1, BlockAround(module_, module_.U32Type(), Pointee(type)));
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
    const Inst* base = inst->arg(0);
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
    budget_ = limits::kValueParts;
    Inst* loaded = Transfer(inst, shape, 0, op == spv::OpStore ? inst->arg(1) : nullptr);
    loaded ? b_.Replace(inst, loaded) : inst->Erase();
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
    Inst* pointer = chain->arg(0);
    const auto step = [&](Inst* index, uint64_t stride) {
      pointer = b_.StepAddress(pointer, index, stride, Pointee(chain->type()));
    };
    uint32_t operand = 1;
    if (IsPtrAccessChain(chain->op())) step(chain->arg(operand++), layout_.PointerStride(pointer->type()));
    uint64_t offset = 0;
    for (; operand < chain->size(); ++operand) {
      const uint64_t member = IsStruct(shape.type) ? ConstantBits(chain->arg(operand)).value_or(0) : 0;
      if (IsStruct(shape.type)) {
        offset += layout_.PartOffset(shape, member);
      } else {
        step(chain->arg(operand), layout_.Stride(shape));
      }
      shape = Layout::Part(shape, member);
    }
    step(module_.U32(1), offset);
    module_.Rewrite(chain, spv::OpBitcast, {pointer});
    if (chain->arg(0)->type() == chain->type()) module_.Rewrite(chain, spv::OpCopyObject, chain->operands());
    if (shape != Shape{shape.type}) matrix_shapes_[chain] = shape;
  }

  // Stores `stored`, or loads if it is null.
  Inst* Transfer(const Inst* access, const Shape& shape, uint64_t offset, Inst* stored) {
    Inst* type = shape.type;
    if (budget_-- == 0 || IsOpenArray(type)) RefuseParts("a load or store that has to be taken apart");
    if (!IsAggregate(type) && !IsMatrix(type) && !shape.row_major) return TransferLeaf(access, type, offset, stored);
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < PartCount(type).value_or(0); ++i) {
      parts.emplace_back(Transfer(access, Layout::Part(shape, i), offset + layout_.PartOffset(shape, i),
                                  stored ? b_.Extract(stored, i) : nullptr));
    }
    return stored ? nullptr : b_.Construct(type, parts);
  }

  Inst* TransferLeaf(const Inst* access, Inst* type, uint64_t offset, Inst* stored) {
    Inst* pointer =
        b_.Bitcast(module_.PointerType(kDevice, type), b_.StepAddress(access->arg(0), module_.U32(1), offset, type));
    MemoryOperands operands = MemoryOperandsOf(access);
    if (operands.alignment != 0) {
      operands.alignment =
          std::max(1U << std::countr_zero(offset | operands.alignment), layout_.Alignment(ScalarOf(type)));
    }
    Inst* copy = SetMemoryOperands(module_, stored ? b_.Store(pointer, stored) : b_.Load(pointer), operands);
    return stored ? nullptr : copy;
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
  uint32_t budget_ = 0;
  bool has_failed_ = false;
};

}  // namespace

bool SplitDeviceAccesses(PassContext& context) {
  if (std::ranges::none_of(context.module().interned(), IsDeviceAddress)) return false;
  // First, since a difference needs the size of a type that splitting replaces.
  const bool lowered = LowerDeviceOperations(context);
  return Splitter(context).Run() || lowered;
}

}  // namespace spvlegal
